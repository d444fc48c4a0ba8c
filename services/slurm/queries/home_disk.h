#pragma once

#include "services/core/error.h"
#include "services/slurm/query.h"

#include <QRegularExpression>

namespace hpcdeck::slurm::queries {

struct Disk {
    qint64 usedMb = 0;
    qint64 freeMb = 0; // For those who are not root.
};

// Below its heading, df has one line:
//     /dev/vda1   50620216   3164312   47439520   7% /
inline QList<Disk> parseDisk(const Reply& reply)
{
    static const QRegularExpression sizes(R"(\s\d{1,18}\s+(\d{1,18})\s+(\d{1,18})\s+\d+% /)");
    const QRegularExpressionMatch match = sizes.match(QString::fromUtf8(reply.text));
    if (!match.hasMatch()) {
        throw Error("The answer of df cannot be read.", {},
                    "Run `df -Pk /home` on the head to see what it prints.");
    }
    return {{match.captured(1).toLongLong() / 1024, match.captured(2).toLongLong() / 1024}};
}

// Of a head that serves /home itself.
inline const QueryOf<Disk>& homeDisk()
{
    static const QueryOf<Disk> query(
        {.name = "disks", .program = "df", .options = {"-Pk", "/home"}, .pace = std::chrono::seconds(30)},
        parseDisk);
    return query;
}

} // namespace hpcdeck::slurm::queries
