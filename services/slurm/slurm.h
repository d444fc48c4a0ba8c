#pragma once

#include "services/slurm/persistent_command.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/script_runner.h"

namespace hpcdeck::slurm {

// Slurm's commands on the far side of a connection.
class Slurm : public ScriptRunner {
public:
    Slurm(std::unique_ptr<ssh::Connection> connection, Site site);

    // What `previous` has and these do not ask is carried over. Rows are shared with it where nothing has
    // changed.
    SharedSnapshot snapshot(Progress& progress, const Queries& queries = queries::essential(),
                            const Results& previous = {});
    // The rows of one query, which is seen to its end. Throws where it fails.
    template <typename Row>
    QList<Row> read(const QueryOf<Row>& query)
    {
        Progress toItsEnd;
        const SharedSnapshot answer = snapshot(toItsEnd, {&query});
        if (const std::optional<Error> failure = answer->results[&query].failure) {
            failure->raise();
        }
        return answer->rows(query);
    }
    // Runs a command line that starts with one of Slurm's programs or with sudo, and returns Slurm's refusal,
    // if any. It throws where the outcome is not known, and can be cancelled until the command is sent.
    std::optional<Error> attempt(const QStringList& words, const Progress& progress = {});
    // The same, throwing the refusal.
    void perform(const QStringList& words, const Progress& progress = {});

    struct Attempt {
        bool isSent = false;
        std::optional<Error> refusal; // The first.
    };
    // How often a caller looks again, where its condition has not held.
    static constexpr int mostLooks = 5;
    // Runs the command lines if the shell's `condition` holds. The cluster tests it right before the first,
    // so a slow link leaves no gap. Once begun, they all run, even if this program is killed.
    Attempt attemptIf(const QString& condition, const QList<QStringList>& commands);

    Parts ask(const QByteArray& script, Progress& progress) override;
    // For a script that is run another way.
    QByteArray prelude(const QByteArray& mark, Progress& progress);
    std::chrono::seconds longestWait() const;

    // From now on `scontrol` and `squeue` stay running between snapshots.
    void keepPrograms();
    // The login's SLURM_CLUSTERS, once anything has been run.
    const QString& clustersOfLogin() const { return m_environment->clustersOfLogin(); }
    // Before any program is kept.
    void setSite(Site site) { m_environment->setSite(std::move(site)); }
    ssh::Connection& connection() { return *m_connection; }
    ssh::Shell& shell() { return *m_shell; }

private:
    QByteArray ask(const QByteArray& body, const QByteArray& mark, Progress& progress);
    std::optional<Error> attemptOnce(const QStringList& words, const Progress& progress);
    QByteArray askToItsEnd(const QByteArray& body, const QByteArray& mark);
    PersistentCommand* keeperOf(const Query& query) const;
    // Empty where the query has to be asked of a new process.
    std::optional<QueryResult> askKept(const Query& query, const QueryResult& previous, Progress& progress);

    // Each refers to those before it.
    std::unique_ptr<ssh::Connection> m_connection;
    std::unique_ptr<ssh::Shell> m_shell;
    std::unique_ptr<Environment> m_environment;
    std::unique_ptr<PersistentCommand> m_scontrol;
    std::unique_ptr<PersistentCommand> m_squeue;
};

// Adds the answer to a snapshot's script to the results that are there already.
SharedSnapshot readSnapshot(const QByteArray& answer, const QByteArray& mark, const Queries& queries,
                            Results results = {});

} // namespace hpcdeck::slurm
