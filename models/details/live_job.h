#pragma once

#include "models/details/job_details.h"
#include "models/fleet/fleet.h"
#include "models/tasks/poll.h"

namespace hpcdeck::details {

// One job on a screen. It asks the controller and the records apart, and shows each answer as it comes.
class LiveJob : public QObject {
    Q_OBJECT

public:
    LiveJob(fleet::Fleet& fleet, QString cluster) : m_fleet(fleet), m_cluster(std::move(cluster)) {}

    // By its id, or the key of a run.
    void open(const QString& key);
    const QString& key() const { return m_key; }
    // For as long as it is on screen: asks again for what may have changed.
    void refresh();

    // Null until the job is known.
    const std::shared_ptr<const jobs::JobRecord>& jobRecord() const { return m_jobRecord; }
    // Until then, its story says why it is not.
    const JobDetails& details() const { return m_details; }

Q_SIGNALS:
    void changed();

private:
    void askController(const Cluster& cluster);
    void askRecords(const Cluster& cluster);
    bool areRecordsFinal() const;
    void compose();
    void showAbsence(const QString& text);

    fleet::Fleet& m_fleet;
    QString m_cluster;
    QString m_key;
    std::optional<jobs::JobName> m_name;
    std::optional<jobs::FromController> m_controller;
    std::optional<jobs::FromRecords> m_records;
    qint64 m_recordsTime = 0; // By the cluster's clock.
    std::shared_ptr<const jobs::JobRecord> m_jobRecord;
    JobDetails m_details;
    tasks::Poll m_controllerPoll{this};
    tasks::Poll m_recordsPoll{this};
    tasks::Poll m_composing{this};
};

} // namespace hpcdeck::details
