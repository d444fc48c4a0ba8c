#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::credentials {

// The users of a cluster beside its consumer. They are the module's input "users".

struct Person {
    QString name;
    qint64 uid = 0;
    bool suspended = false;
    QString publicKey; // Where they have no password.
    QString reference; // Of their password in Vault.
};

// As of the last plan, by name. It asks no server.
QList<Person> peopleOf(const Cluster& cluster);
// Throws where there is none.
Person personCalled(const QString& name, const Cluster& cluster);
// The Vault paths of the consumer's, the admin's and these people's logins.
QStringList loginEntriesOf(const Cluster& cluster);
// The cluster as it is to that user, for a login or a handover. An empty name is the consumer's.
Cluster asSeenBy(const QString& user, Cluster cluster);
// Throws unless it is well formed, and does not quote it: it may be a key that was pasted in the wrong place.
void requireUserName(const QString& user);

// The one key in the text of a .pub file, in OpenSSH's form or RFC 4716's. Throws for anything else, without
// quoting it.
QString publicKeyIn(const QString& text);
// The same from a file, or from the key itself where that was pasted in place of its name.
QString publicKeyFrom(const QString& given);

struct PersonRequest {
    QString cluster;
    QString user;
    QString publicKey;       // Without one they get a password.
    bool reusesHome = false; // The one who is added is the former user of that name.
    QString account;         // In Slurm, of one who is added. Empty for the account main.
    QString origin;          // Where an error should point, such as "Row 4 of class.csv".

    // The error, with that before it.
    Error blame(const Error& error) const;
};

// Each asks first, replaces no node, and needs only the head and Vault.
// These are all of one cluster, and are added in one apply or not at all.
void addPeople(const QList<PersonRequest>& requests, Services& services, Progress& progress);
// Gives them that key or else a new password, in place of what they had.
void renewPerson(const PersonRequest& request, Services& services, Progress& progress);
// Ends their logins and allows no new one. Their jobs go on.
void suspendPerson(const PersonRequest& request, Services& services, Progress& progress);
void resumePerson(const PersonRequest& request, Services& services, Progress& progress);
// Ends their logins, asks about their jobs, and takes them out of Slurm's accounts. Their files and history
// stay.
void removePerson(const PersonRequest& request, Services& services, Progress& progress);

} // namespace hpcdeck::credentials
