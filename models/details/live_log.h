#pragma once

#include "models/fleet/fleet.h"

namespace hpcdeck::details {

// The end of one of a cluster's logs, for as long as it is on a screen.
class LiveLog : public QObject {
    Q_OBJECT

public:
    LiveLog(fleet::Fleet& fleet, QString cluster) : m_fleet(fleet), m_cluster(std::move(cluster)) {}
    ~LiveLog() override { stop(); }

    // `log` is named as `maintenance::followLog` takes it.
    void follow(const QString& log);
    void stop();
    // Leaves only the lines that hold the text.
    void setFilter(const QString& text);

    const QString& log() const { return m_log; }
    QString title() const;
    // Safe to show.
    const QString& text() const { return m_shown; }
    // That it is followed, or why it is not.
    const tables::Cell& state() const { return m_state; }

Q_SIGNALS:
    void changed();

private:
    void arrange();

    fleet::Fleet& m_fleet;
    QString m_cluster;
    QString m_log;
    QString m_filter;
    QString m_whole;
    QString m_shown;
    tables::Cell m_state;
    int m_turn = 0;
    std::unique_ptr<tasks::Task> m_reader;
};

} // namespace hpcdeck::details
