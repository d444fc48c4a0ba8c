#pragma once

#include "services/core/error.h"

#include <optional>

// A script's answer is framed by lines that start with a random mark, so no banner can pass for data.
namespace hpcdeck::slurm {

// What one command of the script said, and how it ended.
struct Part {
    QByteArrayView out;
    int status = 0;
    QString errors;

    // PrivateData keeps it from this account. No other "Permission denied" means that.
    bool isHidden() const;
    bool timedOut() const;
    // Of an action. Any client may print a harmless "error" about slurm.conf, and scancel exits with 0 after
    // real ones.
    bool isRefusal() const { return status != 0 || errors.contains("Kill job error"); }
    // Slurm has one exit code for every failure, so this is the one place that reads its words.
    Error failure() const;
};

QByteArray newMark();
// What stands for Query::separator in a script with that mark.
QByteArray separatorOf(const QByteArray& mark);
// Empty where the answer lacks it, or ends inside it.
std::optional<Part> findPart(const QByteArray& answer, const QByteArray& mark, const QByteArray& name);
Part requirePart(const QByteArray& answer, const QByteArray& mark, const QByteArray& name);

} // namespace hpcdeck::slurm
