#pragma once

#include <QHash>
#include <QJsonObject>
#include <QStringList>

namespace hpcdeck::store {

enum class Work { None, Create, Change, Upgrade, Recovery, Rotate, Access, Stop, Start, Destroy };

inline QStringList namesOf(Work /*any*/)
{
    return {"", "create", "change", "upgrade", "recovery", "rotate", "access", "stop", "start", "destroy"};
}

// An operation that began to change the cluster and has not finished.
struct PendingOperation {
    Work work = Work::None;
    QString failure; // Empty where it was cut short.
    QStringList replace;
    QStringList nodes; // That it makes, starts, replaces or removes. The head may be among them.
    bool revoke = false;
    QStringList credentials; // That a renewal has still to finish. None stands for the password.
    QJsonObject keyVersions; // The input with which it was renewing keys.
    bool keepsHome = false;  // Of a destroy.
    QJsonObject earlier;     // What was unfinished when it began, and will be again.

    explicit operator bool() const { return work != Work::None; }
    bool isAnyOf(const QList<Work>& works) const { return works.contains(work); }
    QString name() const { return namesOf(work).value(static_cast<int>(work)); }
    // As a sentence calls it.
    QString title() const
    {
        static const QHash<QString, QString> titles{{"rotate", "renewal"}, {"access", "change of access"}};
        return titles.value(name(), name());
    }

    void fields(auto& field)
    {
        field("operation", work);
        field("failure", failure);
        field("replace", replace);
        field("nodes", nodes);
        field("revoke", revoke);
        field("credentials", credentials);
        field("key_versions", keyVersions);
        field("keeps_home", keepsHome);
        field("earlier", earlier);
    }
};

} // namespace hpcdeck::store

namespace hpcdeck {
using store::Work;
}
