#pragma once

#include "services/credentials/people.h"

namespace hpcdeck::credentials {

// The uid and the home of someone who is being added. Files outlive their owner's account, so a uid is not
// given twice, and a former user's home goes only to that same person.
struct NewAccount {
    QString user;
    qint64 uid = 0;
    qint64 formerUid = 0; // Of a former user whose home has that name.

    QString noteOnHome() const;
    // Where it is not theirs.
    void moveFormerHome(const deploy::Operation& operation) const;
};

// Checks each request, and adds its person to `users`. A former user is taken for the same person where they
// had that key, or where the operator says so.
QList<NewAccount> planAccounts(const QList<PersonRequest>& requests, QJsonObject& users,
                               const deploy::Operation& operation);

} // namespace hpcdeck::credentials
