#pragma once

#include "services/core/progress.h"

#include <QJsonObject>

namespace hpcdeck::tofu {

struct Diagnostic {
    QString summary;
    QString detail;
    QString address;
    QString file;
    int line = 0;
    QString variable; // The input that it is about, where it says so.

    QString text() const;
};

// What one run of `tofu -json` has reported so far.
struct TofuEvents {
    QList<Change> changes;
    QList<Change> drift;
    QList<Diagnostic> errors;
    QStringList otherLines; // What was not JSON, such as a crash.
    QJsonObject outputs;    // Without the values of sensitive ones.
    QJsonObject begun;      // Each resource whose creation began, with its id once that is known.
    // What the hpc module has printed of a node whose set-up failed, by the address of its step.
    QHash<QString, QStringList> nodeLogs;

    // Takes one line, and passes on what happened to a resource.
    void read(QByteArrayView line, Progress& progress);
    static TofuEvents of(const QByteArray& lines);

    // The errors as one, under the heading `what`.
    Error failure(const QString& what, const QString& advice) const;

private:
    void readProvisionerOutput(const QJsonValue& hook);
    void readResourceEvent(const QString& type, const QJsonValue& hook, Progress& progress);
};

} // namespace hpcdeck::tofu
