#pragma once

#include "services/store/ended_jobs.h"

#include <QRandomGenerator>

namespace hpcdeck {

// Jobs with steps, suspensions, requeues, resizes and arrays, of three users in a tree of accounts.
class MadeUpMonth {
public:
    struct Record {
        QString id; // As sacct has it.
        QString user;
        QString account;
        qint64 number = 0;
        qint64 submitted = 0;
        qint64 start = 0; // After a resize too, when the database still has that of the whole job.
        qint64 end = 0;
        qint64 peakMegabytes = 0;
        bool isResized = false;
    };

    // All of them start and end within the span.
    MadeUpMonth(quint32 seed, const store::Span& span);

    // A script that puts them in a cluster's database. It runs as root on the head.
    QString script() const;
    const QList<Record>& records() const { return m_records; }

private:
    // As the database numbers them.
    enum State { Completed = 3, Cancelled = 4, Failed = 5, NodeFail = 7, Requeued = 1024, Resizing = 8192 };

    qint64 upTo(qint64 most) { return m_random.bounded(most + 1); }
    qint64 anyLength();
    void addJob(Record job);
    void addRun(Record run, State state, int cpus, qint64 recordedStart);
    qint64 addSteps(qint64 row, const Record& run);
    void addSuspensions(qint64 row, const Record& run);

    QRandomGenerator m_random;
    store::Span m_span;
    QList<Record> m_records;
    QStringList m_runs;
    QStringList m_steps;
    QStringList m_suspensions;
};

} // namespace hpcdeck
