#pragma once

#include <QJsonObject>
#include <QStringList>

namespace hpcdeck::store {

// A rolling maintenance: what was asked, and how far it has got. It is written before each step.
struct Roll {
    int batch = 1;
    QString command;
    bool reboot = false;
    QString check;
    int maxFailures = 1;
    int timeoutSeconds = 1800; // For each of the command, the reboot and the check.
    bool hasLogin = false;     // On the nodes.
    bool wakes = true;         // Elastic nodes that are off, each at its turn.

    QString waiting; // A host list, as is `done`.
    QString done;
    QJsonObject working; // What is known of each node that is out of service for it.
    QJsonObject failed;  // The cause, by node.
    QJsonObject skipped;
    QJsonObject leftOut;      // Of those that are done, the ones that someone else has drained.
    qint64 secondsOfDone = 0; // The sum of the time that each of those took.

    explicit operator bool() const { return !waiting.isEmpty() || !working.isEmpty(); }
    void fields(auto& field)
    {
        field("batch", batch);
        field("command", command);
        field("reboot", reboot);
        field("check", check);
        field("max_failures", maxFailures);
        field("timeout", timeoutSeconds);
        field("has_login", hasLogin);
        field("wakes", wakes);
        field("waiting", waiting);
        field("done", done);
        field("working", working);
        field("failed", failed);
        field("skipped", skipped);
        field("left_out", leftOut);
        field("seconds_of_done", secondsOfDone);
    }
};

// Whoever carries out a cluster's roll holds the lock on this file.
QString rollLockOf(const QString& cluster);

} // namespace hpcdeck::store
