#include "ui/desktop/cluster/log_tab.h"

#include <QLineEdit>
#include <QShortcut>

namespace hpcdeck::desktop {

LogTab::LogTab(fleet::Fleet& fleet, const QString& name)
    : ClusterTab(fleet, name), m_log(fleet, name), m_title(new Text({}, "heading", false)), m_mark(new Mark),
      m_state(new Text({}, "muted")), m_again(button("Try again", [this] { reveal(location()); })),
      m_view(new LogView("log text", "The log"))
{
    auto* filter = new QLineEdit;
    filter->setObjectName("log filter");
    filter->setAccessibleName("Filter");
    filter->setPlaceholderText("Show only lines with…");
    filter->setClearButtonEnabled(true);
    filter->setFixedWidth(220);
    connect(filter, &QLineEdit::textChanged, &m_log, &details::LiveLog::setFilter);
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, filter,
            qOverload<>(&QWidget::setFocus));
    m_view->setPlaceholderText("No lines.");

    QHBoxLayout* heading = row({m_title, m_mark, m_state, m_again, filter});
    heading->setStretchFactor(m_state, 1);
    setLayout(column({heading, m_view}));
    connect(&m_log, &details::LiveLog::changed, this, &LogTab::showLog);
}

void LogTab::reveal(const tables::Link& link)
{
    if (!link.key.isEmpty()) {
        m_log.follow(link.key);
    }
}

void LogTab::showLog()
{
    m_title->putVerbatim(m_log.title());
    m_mark->setTone(m_log.state().tone);
    m_state->put(m_log.state().text);
    m_again->setVisible(m_log.state().tone == tables::Tone::Bad);
    m_view->showText(m_log.text());
}

} // namespace hpcdeck::desktop
