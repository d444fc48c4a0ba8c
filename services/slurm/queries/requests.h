#pragma once

#include "services/core/error.h"
#include "services/slurm/query.h"

#include <QRegularExpression>

namespace hpcdeck::slurm::queries {

// What one user has asked of the controller since it started, or since `sdiag --reset`.
struct UserRequests {
    QString user;
    qint64 count = 0;
    double seconds = 0; // That the controller spent on them.
};

// One part of sdiag's report has a line for each user:
//     ada   ( 1000) count:7   ave_time:134   total_time:940
inline QList<UserRequests> parseRequests(const Reply& reply)
{
    static const QString heading = "\nRemote Procedure Call statistics by user\n";
    static const QRegularExpression line(
        R"(\A\s*(.+?)\s*\(\s*\d+\) count:(\d+)\s+ave_time:\d+\s+total_time:(\d+))");
    const QString report = QString::fromUtf8(reply.text);
    const auto unreadable = [](const QString& why) {
        return Error("Slurm's answer cannot be read.", why,
                     "Run `sdiag` on the cluster to see what it prints.");
    };
    if (!report.contains(heading)) {
        throw unreadable("It has no requests by user.");
    }

    QList<UserRequests> users;
    for (const QString& text : report.section(heading, 1).split('\n')) {
        if (text.isEmpty()) {
            break;
        }
        const QRegularExpressionMatch match = line.match(text);
        if (!match.hasMatch()) {
            throw unreadable("A user's line is cut off or garbled.");
        }
        const double microseconds = match.captured(3).toDouble();
        users << UserRequests{match.captured(1), match.captured(2).toLongLong(), microseconds / 1e6};
    }
    return users;
}

inline const QueryOf<UserRequests>& requests()
{
    static const QueryOf<UserRequests> query(
        {.name = "requests", .program = "sdiag", .pace = std::chrono::seconds(5)}, parseRequests);
    return query;
}

} // namespace hpcdeck::slurm::queries
