#pragma once

#include <QStringList>

namespace hpcdeck {

enum class Severity { Ok, Info, Warning, Critical };

// The result of a check: what is so, how we know, and what to do.
struct Finding {
    Severity severity = Severity::Info;
    QString subject;
    QString message;
    QString advice;
    QString evidence;
    QString kind; // A stable word for scripts, such as "not-responding".
    QString cluster;
    QStringList nodes;
    QString jobReason; // Why its jobs wait, in Slurm's word.
    bool isFixedByRenewal = false;
    // One that lasts, as opposed to the result of a check that was asked for, can be acknowledged.
    bool isStanding = false;
    QString acknowledged; // By whom, until when and why.

    bool isProblem() const { return severity >= Severity::Warning && acknowledged.isEmpty(); }
};

inline QString nameOf(Severity severity)
{
    switch (severity) {
    case Severity::Ok: return "ok";
    case Severity::Info: return "info";
    case Severity::Warning: return "warning";
    case Severity::Critical: return "critical";
    }
    return {};
}

} // namespace hpcdeck
