#pragma once

#include "services/credentials/people.h"
#include "services/jobs/reader.h"

namespace hpcdeck::workflows {

// All that is known of one person.
struct Member {
    struct Membership {
        QString association;
        QString shares;
        QStringList limits; // "MaxJobs=2", with those that it inherits.
        std::optional<double> fairShare;
    };

    QString name;
    std::optional<credentials::Person> login; // Where hpcdeck has added them.
    QString role;                             // "first user" or "admin".
    QList<Membership> memberships;            // The default one first.
    std::optional<double> cpuSeconds;         // Of the last 30 days.
    std::optional<qint64> diskMb;
    std::optional<qint64> quotaMb;
    qint64 runningJobs = 0;
    qint64 waitingJobs = 0;
};

struct PeopleOverview {
    QList<Member> members; // By name.
    QString caveat;
    std::optional<Error> failure; // Why Slurm's side is missing.
};

PeopleOverview readPeople(const jobs::Reader& reader);

} // namespace hpcdeck::workflows
