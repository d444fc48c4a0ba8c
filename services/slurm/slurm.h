#pragma once

#include "services/slurm/snapshot.h"
#include "services/ssh/connection.h"

namespace hpcdeck {

enum class Section { Nodes = 1, Partitions = 2, Jobs = 4, Reservations = 8, All = 15 };
Q_DECLARE_FLAGS(Sections, Section)
Q_DECLARE_OPERATORS_FOR_FLAGS(Sections)

// Slurm's commands on the far side of a connection.
class Slurm {
public:
    // `binFolder` is where they are, if not on the PATH of a login shell or in a usual place.
    Slurm(std::unique_ptr<Connection> connection, QString binFolder, std::chrono::seconds limit);

    // One round trip.
    SharedSnapshot snapshot(const Progress& progress = {}, Sections sections = Section::All);
    // Runs a command line that starts with one of Slurm's programs or with sudo, and throws what it says if it fails.
    QString perform(const QStringList& words, const Progress& progress = {});

    Connection& connection() { return *m_connection; }

private:
    QByteArray ask(const QByteArray& body, const QByteArray& mark, const Progress& progress);

    std::unique_ptr<Connection> m_connection;
    QString m_binFolder;
    std::chrono::seconds m_limit;
    QByteArray m_loginEnvironment;
};

// Reads the answer to a snapshot's script. Each of its parts is framed by lines that start with `mark`.
SharedSnapshot readSnapshot(QByteArray answer, const QByteArray& mark, Sections sections);

} // namespace hpcdeck
