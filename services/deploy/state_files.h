#pragma once

#include <QString>

namespace hpcdeck::deploy {

// The copies of OpenTofu's state in a deployment's folder. They are handled as they are, encrypted or not.
class StateFiles {
public:
    explicit StateFiles(QString folder) : m_folder(std::move(folder)) {}

    bool hasLocalState() const;
    bool hasBackups() const;
    // Copies a local state into `backups`, and keeps the newest few.
    void backUp() const;
    // Empty where there is none, or it is damaged.
    QByteArray wholeLocalState() const;
    // Backs the local state up, and puts another in its place.
    void replaceWith(const QByteArray& state) const;
    // Puts the newest backup in the place of a local state that a kill or a full disk has left unreadable.
    bool restoreDamaged() const;

    // Where OpenTofu writes a state that it cannot save. That is then the only record of what it made.
    QString unsavedFile() const { return m_folder + "/errored.tfstate"; }
    bool hasUnsaved() const;
    // A full disk can have cut it short too.
    bool isUnsavedWhole() const;
    // Moves it into `backups`, for good.
    void archiveUnsaved() const;

private:
    QString localFile() const { return m_folder + "/terraform.tfstate"; }
    QString newBackup(const QString& suffix) const;

    QString m_folder;
};

} // namespace hpcdeck::deploy
