#pragma once

#include "services/credentials/people.h"

namespace hpcdeck::workflows {

// On a cluster that hpcdeck made, these change the people's logins and their place in Slurm. On any other
// they change only the latter.

bool managesLogins(const Cluster& cluster);
// All are of one cluster. They are reviewed once.
void addPeople(QList<credentials::PersonRequest> requests, Services& services, Progress& progress);
void removePerson(const credentials::PersonRequest& request, Services& services, Progress& progress);

struct ImportRequest {
    QString cluster;
    QString roster;
    QString folder; // For the handovers. By default it is beside the roster.
};
// Adds the roster's people, and writes a file for each with what they need to log in. Returns what was done,
// in a sentence.
QString importPeople(const ImportRequest& request, Services& services, Progress& progress);

// Throws where the user has none.
QStringList associationsOf(const QString& user, const slurm::Snapshot& now);

} // namespace hpcdeck::workflows
