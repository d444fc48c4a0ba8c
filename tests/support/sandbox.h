#pragma once

#include "services/core/process.h"
#include "services/store/services.h"

#include <QJsonArray>
#include <QTemporaryDir>

namespace hpcdeck {

// An HPCDECK_HOME of its own, for this process and its children. Whatever runs in it is ended with it.
// Suites that share a cluster get their home from CTest, in HPCDECK_SHARED_HOME, and CTest ends that.
class Sandbox {
public:
    explicit Sandbox(const QString& name = "hpcdeck test");
    ~Sandbox();

    QString path(const QString& name = {}) const
    {
        return m_folder.path() + (name.isEmpty() ? QString() : '/' + name);
    }
    QString home() const { return m_home; }
    // Makes the local cluster "c" with these inputs and no accounting, unless an earlier suite has left it in
    // the shared home.
    void haveCluster(const QStringList& inputs = {});
    QString write(const QString& name, const QByteArray& content) const;
    // Renames the home, with all that runs in it, to another name in the sandbox.
    void moveHome(const QString& name);
    Services& services() { return m_services ? *m_services : m_services.emplace(); }
    Cluster cluster(const QString& name) { return services().store.cluster(name); }

    QString secret(const QString& name, const QString& path, const QString& key);
    QString password(const QString& name) { return secret(name, cluster(name).credentialsRef, "password"); }
    // Logs in as the consumer with OpenSSH's own client, and runs the command.
    Output openSsh(const QString& name, const QString& password, const QString& command);
    // The same as another user, or with the private key in a file. It trusts that host key, or else the
    // cluster's.
    struct Login {
        QString user;
        QString password;
        QString keyFile;
        QString hostKey;
    };
    Output openSsh(const QString& name, const Login& login, const QString& command = "true");
    // Makes a key pair of that name, and returns the path of its private half.
    QString newKey(const QString& name) const;
    bool vaultsPasswordLogsIn(const QString& name) { return openSsh(name, password(name), "true").ok(); }

private:
    QTemporaryDir m_folder;
    QString m_home;
    std::optional<Services> m_services;
};

// Ends what runs in the shared home, and removes it.
void endSharedHome();

Command hpcdeckCommand(const QStringList& arguments);
Output cli(const QStringList& arguments);
// These throw unless the exit code is as given.
QString must(const Command& command, int exitCode = 0);
QString must(const QStringList& arguments, int exitCode = 0);
QJsonValue json(const QStringList& arguments, int exitCode = 0);
// Runs a script as root on the head, or on the node.
QString asRoot(const QString& cluster, const QString& script, const QString& node = {});
// Runs a command line as the consumer, on the head.
QString asConsumer(const QString& cluster, const QString& line);
// What Slurm gives a job of one CPU that asks for no memory.
int defaultJobMemoryMb(const QString& cluster);
// A command line that builds ./ranks from the fixture of that name.
QString buildRanks();

// One field of each object.
QStringList each(const QJsonValue& array, const QString& field);
QString statusName(const QString& cluster);
// Of each node, as the table has it: "idle", "drained".
QStringList conditionsOf(const QString& cluster);
// The processes whose working folder is in, or whose arguments name, that folder.
QList<int> processesIn(const QString& folder);
// Ends a part of a local cluster as a crash would: "network" for all of it, or "nodes/NAME".
void crash(const Cluster& cluster, const QString& part);

// Answers each question from a list, and keeps what was asked.
class Answers : public Progress {
public:
    explicit Answers(QStringList secrets = {}, bool agrees = true)
        : m_secrets(std::move(secrets)), m_agrees(agrees)
    {
    }
    Answer ask(const Question& question) override;

    QList<Question> asked;

private:
    QStringList m_secrets;
    bool m_agrees;
};

} // namespace hpcdeck
