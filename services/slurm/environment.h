#pragma once

#include <QString>

#include <chrono>
#include <optional>

namespace hpcdeck::slurm {

// How Slurm's commands are to be run on one cluster.
struct Site {
    QString binFolder; // Where they are, if not on the PATH of a login shell or in a usual place.
    QString cluster;   // As for --clusters. Empty for the login host's own.
    std::chrono::seconds limit{30};
};

// --clusters also takes a list and "all", which scontrol does not.
bool namesOneCluster(const QString& text);

// What every script starts with. It finds Slurm as the user's login shell does, silences the user's own
// formats and filters, and defines `part NAME COMMAND…`, which prints
//     MARK NAME, the command's output, MARK STATUS, its errors, MARK
// each mark on a line of its own. Whatever a profile prints falls outside the marks.
class Environment {
public:
    explicit Environment(Site site) : m_site(std::move(site)) {}

    const Site& site() const { return m_site; }
    void setSite(Site site) { m_site = std::move(site); }
    QByteArray prelude(const QByteArray& mark) const;
    // From the first answer, so that the login shell runs once. Throws where Slurm was not found.
    void learn(const QByteArray& answer, const QByteArray& mark);
    bool isLearned() const { return m_exports.has_value(); }
    // The login's SLURM_CLUSTERS, once that is learned.
    const QString& clustersOfLogin() const { return m_clustersOfLogin; }

private:
    Site m_site;
    std::optional<QByteArray> m_exports;
    QString m_clustersOfLogin;
};

} // namespace hpcdeck::slurm
