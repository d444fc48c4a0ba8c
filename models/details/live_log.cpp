#include "models/details/live_log.h"

#include "services/core/text.h"
#include "services/maintenance/logs.h"

namespace hpcdeck::details {

void LiveLog::follow(const QString& log)
{
    stop();
    m_log = log;
    m_whole.clear();
    m_state = tables::Cell::state("connecting", tables::Tone::Busy);
    const auto show = [this, turn = m_turn](const QString& text) {
        QMetaObject::invokeMethod(this, [this, turn, safe = printableLines(text.trimmed())] {
            if (turn == m_turn) {
                m_whole = safe;
                m_state = tables::Cell::state("following", tables::Tone::Good);
                arrange();
            }
        });
    };
    const auto work = [&services = m_fleet.services(), cluster = m_cluster, log, show](Progress& progress) {
        maintenance::followLog(log, services.store.cluster(cluster), services, progress, show);
        return tasks::Task::Result();
    };
    m_reader = std::make_unique<tasks::Task>(
        tasks::Task::Spec{.subject = m_cluster, .title = title(), .work = work});
    connect(m_reader.get(), &tasks::Task::finished, this, [this] {
        m_state =
            tables::Cell::state(m_reader->error().value_or(Error::cancelled()).sentence(), tables::Tone::Bad);
        Q_EMIT changed();
    });
    m_reader->prompt().leaveUnattended();
    m_reader->start();
    arrange();
}

void LiveLog::stop()
{
    ++m_turn;
    m_reader.reset();
}

void LiveLog::setFilter(const QString& text)
{
    m_filter = text;
    arrange();
}

QString LiveLog::title() const
{
    return maintenance::titleOfLog(m_log, m_fleet.summary(m_cluster).value_or(fleet::Summary()).cluster);
}

void LiveLog::arrange()
{
    m_shown =
        m_filter.isEmpty() ? m_whole : m_whole.split('\n').filter(m_filter, Qt::CaseInsensitive).join('\n');
    Q_EMIT changed();
}

} // namespace hpcdeck::details
