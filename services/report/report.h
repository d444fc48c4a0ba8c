#pragma once

#include "services/jobs/usage.h"
#include "services/report/capacity.h"
#include "services/store/services.h"

namespace hpcdeck::report {

// Of one thing in one period.
struct Figures {
    jobs::Use use;
    QMap<QString, double> costs; // By currency.
    // Only of clusters whose size is known. `use` may have more.
    Capacity capacity;
    double cpuSecondsOfCapacity = 0;
    double gpuSecondsOfCapacity = 0;

    void add(const Figures& other);
};

struct Row {
    QString name;
    Figures now;
    Figures before;
};

struct Report {
    QString title; // Of the period: "March 2027".
    QString titleBefore;
    store::Span period;
    store::Span before;
    bool isComplete = true; // The period has ended.

    Row total;
    // The largest first. An account's or a user's cost is that of their jobs.
    QList<Row> clusters;
    QList<Row> accounts;
    QList<Row> users;
    Row overhead;    // The cost that is no job's: idle nodes, heads, storage and network.
    QList<Row> days; // Each beside the day with its number in the period before.

    QStringList notes;            // What the figures lack.
    std::optional<Error> failure; // Why a cluster could not be asked.
};

struct Request {
    QStringList clusters; // None for all. A name also stands for the destroyed clusters that had it.
    // A month, or else a start and an end. With neither it is the last month.
    QString month;
    QString since;
    QString until;
};

// With its periods and their titles alone. Throws where the request has no sound period.
Report emptyReport(const Request& request);
Report makeReport(const Request& request, Services& services, Progress& progress);

} // namespace hpcdeck::report
