#pragma once

#include "services/core/progress.h"

#include <QStringList>

namespace hpcdeck::catalog {

// Where a module's files come from: a folder, or a folder of a git repository at one commit.
struct Source {
    QString url; // Empty for a folder on this machine.
    QString ref;
    QString commit;
    QString folder;

    // A path, or a git URL as OpenTofu takes it: [git::]URL[//FOLDER][?ref=REF].
    static Source parse(const QString& text);
    QString text() const;
    // A name for its module, from its last folder.
    QString name() const;

    // Whether fetch() would need no network.
    bool isOnThisMachine() const;
    // Has the files on this machine, pins `commit`, and returns the path of `folder`. It runs nothing of the
    // repository's.
    QString fetch(Progress& progress);

    void fields(auto& field)
    {
        field("git", url);
        field("ref", ref);
        field("commit", commit);
        field("folder", folder);
    }
};

// A folder that holds what was fetched, with the files of `overlay` laid over it.
QString laidOver(const QString& fetched, const QString& overlay);

// These folders, and all that they reach by relative paths, as absolute paths of which none lies in another.
// Throws where that leads out of a fetched repository.
QStringList neededFolders(const QStringList& folders);
// Copies them from below `root` to below `to`, without state, values files or version control. Throws past
// the limits.
void copyNeededFolders(const QStringList& folders, const QString& root, const QString& to);

} // namespace hpcdeck::catalog
