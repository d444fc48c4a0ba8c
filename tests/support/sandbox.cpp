#include "tests/support/sandbox.h"

#include "models/tasks/background.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/local/local_nodes.h"
#include "services/vault/embedded.h"
#include "tests/support/suites.h"
#include <QRegularExpression>

#include <QCoreApplication>
#include <QDir>
#include <QJsonDocument>

#include <csignal>

namespace hpcdeck {
namespace {

QString sharedHome()
{
    return qEnvironmentVariable("HPCDECK_SHARED_HOME");
}

void endClustersAndVault(Sandbox& box)
{
    try {
        Progress unheard;
        for (const Cluster& left : box.services().store.clusters()) {
            local::LocalNodes(left).sweepAll(unheard);
        }
    } catch (const Error& error) {
        qInfo("%s", error.what());
    }
    vault::embedded::stop();
}

} // namespace

Sandbox::Sandbox(const QString& name)
    : m_folder(QDir::tempPath() + '/' + name + "-XXXXXX"),
      m_home(sharedHome().isEmpty() ? path("home") : sharedHome())
{
    for (const QString& variable : QProcessEnvironment::systemEnvironment().keys()) {
        if (variable.contains(
                QRegularExpression("^(VAULT_|OVH_|AWS_|OS_|SSH_AUTH_SOCK$|DBUS_SESSION_BUS_ADDRESS$)"))) {
            qunsetenv(qPrintable(variable));
        }
    }
    qputenv("HPCDECK_HOME", QFile::encodeName(m_home));
    qputenv("XDG_RUNTIME_DIR", QFile::encodeName(makePrivateFolder(path("run"))));
}

Sandbox::~Sandbox()
{
    // As a fleet does. A form that has just gone may still be writing its draft.
    tasks::waitingPool()->waitForDone();
    tasks::serialPool()->waitForDone();
    qputenv("HPCDECK_HOME", QFile::encodeName(m_home));
    if (m_home != sharedHome()) {
        endClustersAndVault(*this);
    }
}

void endSharedHome()
{
    if (sharedHome().isEmpty()) {
        throw Error("HPCDECK_SHARED_HOME is not set.", {}, {});
    }
    {
        Sandbox box;
        endClustersAndVault(box);
    }
    must(Command{"rm", {"-rf", sharedHome()}});
}

void Sandbox::haveCluster(const QStringList& inputs)
{
    if (cli({"show", "c"}).ok()) {
        return;
    }
    QStringList arguments{"create", "c", "--provider", "local", "--var", "accounting=false", "--yes"};
    for (const QString& input : inputs) {
        arguments << "--var" << input;
    }
    must(arguments);
}

QString Sandbox::write(const QString& name, const QByteArray& content) const
{
    makePrivateFolder(QFileInfo(path(name)).path());
    writeFile(path(name), content);
    return path(name);
}

void Sandbox::moveHome(const QString& name)
{
    m_services.reset();
    if (!QDir().rename(m_home, path(name))) {
        throw Error("The home cannot be moved to " + name + '.', {}, {});
    }
    m_home = path(name);
    qputenv("HPCDECK_HOME", QFile::encodeName(m_home));
}

QString Sandbox::secret(const QString& name, const QString& path, const QString& key)
{
    return QString::fromUtf8(
        services().vault(cluster(name)).read(path).value_or(vault::SecretValues())[key].reveal());
}

Output Sandbox::openSsh(const QString& name, const QString& password, const QString& command)
{
    return openSsh(name, Login{cluster(name).access.user, password}, command);
}

Output Sandbox::openSsh(const QString& name, const Login& login, const QString& command)
{
    const store::Access access = cluster(name).access;
    const QString askPass = write("askpass", "#!/bin/sh\nprintf '%s\\n' \"$PASSWORD\"\n");
    QFile::setPermissions(askPass, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    const QString hostKey = login.hostKey.isEmpty() ? access.headKey : login.hostKey;
    const QString known =
        write("known_hosts", QString("[127.0.0.1]:%1 %2\n").arg(access.port).arg(hostKey).toUtf8());
    Command ssh{"ssh",
                {"-F", "none", "-p", QString::number(access.port), "-oUserKnownHostsFile=\"" + known + '"',
                 "-oStrictHostKeyChecking=yes", "-oNumberOfPasswordPrompts=1"}};
    if (login.keyFile.isEmpty()) {
        ssh.arguments << "-oPubkeyAuthentication=no";
    } else {
        ssh.arguments << "-i" << login.keyFile << "-oIdentitiesOnly=yes"
                      << "-oPasswordAuthentication=no";
    }
    ssh.arguments << login.user + "@127.0.0.1" << command;
    ssh.environment.insert("SSH_ASKPASS", askPass);
    ssh.environment.insert("SSH_ASKPASS_REQUIRE", "force");
    ssh.environment.insert("PASSWORD", login.password);
    return run(ssh);
}

QString Sandbox::newKey(const QString& name) const
{
    must(Command{"ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-C", name, "-f", path(name)}});
    return path(name);
}

Command hpcdeckCommand(const QStringList& arguments)
{
    return {QCoreApplication::applicationDirPath() + "/hpcdeck", arguments};
}

Output cli(const QStringList& arguments)
{
    return run(hpcdeckCommand(arguments));
}

QString must(const Command& command, int exitCode)
{
    const Output output = run(command);
    if (output.exitCode != exitCode) {
        throw Error(shellCommand(QStringList(command.program) + command.arguments) +
                        QString(" ended with %1.").arg(output.exitCode),
                    QString::fromUtf8(output.out.right(3000) + output.err.right(3000)), {});
    }
    return QString::fromUtf8(exitCode == 0 || exitCode == 3 ? output.out : output.out + output.err);
}

QString must(const QStringList& arguments, int exitCode)
{
    return must(hpcdeckCommand(arguments), exitCode);
}

QJsonValue json(const QStringList& arguments, int exitCode)
{
    return QJsonDocument::fromJson('[' + must(arguments + QStringList("--json"), exitCode).toUtf8() + ']')
        .array()
        .at(0);
}

QString asRoot(const QString& cluster, const QString& script, const QString& node)
{
    Command command = hpcdeckCommand({"ssh", cluster, "--admin", "--node", node, "--", "sudo bash -e"});
    command.input = "{\n" + script.toUtf8() + "\n} </dev/null\n";
    return must(command).trimmed();
}

QString asConsumer(const QString& cluster, const QString& line)
{
    return must({"ssh", cluster, "--", line}).trimmed();
}

int defaultJobMemoryMb(const QString& cluster)
{
    const QString job = asConsumer(cluster, "srun sh -c 'scontrol show job --details $SLURM_JOB_ID'");
    return job.section(" Mem=", 1).section(' ', 0, 0).toInt();
}

QString buildRanks()
{
    return "printf %s " + shellQuote(readText(fixture("ranks.c"))) + " >ranks.c && mpicc -o ranks ranks.c";
}

QStringList each(const QJsonValue& array, const QString& field)
{
    QStringList values;
    for (const QJsonValue item : array.toArray()) {
        values << plainJson(item[field]);
    }
    return values;
}

QString statusName(const QString& cluster)
{
    return json({"show", cluster})["status"].toString();
}

QStringList conditionsOf(const QString& cluster)
{
    QStringList conditions;
    for (const QString& line : must({"nodes", cluster}).split('\n', Qt::SkipEmptyParts).mid(1)) {
        conditions << line.section('\t', 1, 1);
    }
    return conditions;
}

QList<int> processesIn(const QString& folder)
{
    QList<int> found;
    for (const QString& pid : QDir("/proc").entryList({"[0-9]*"}, QDir::Dirs)) {
        QFile arguments("/proc/" + pid + "/cmdline");
        if (QFileInfo("/proc/" + pid + "/cwd").symLinkTarget().startsWith(folder) ||
            (arguments.open(QFile::ReadOnly) && arguments.readAll().contains(folder.toUtf8()))) {
            found << pid.toInt();
        }
    }
    return found;
}

void crash(const Cluster& cluster, const QString& part)
{
    const int pid = readText(cluster.deployment.nodesFolder + '/' + part + "/pid").toInt();
    if (pid <= 0 || kill(pid, SIGKILL) != 0 ||
        !eventually([&] { return !local::LocalNodes(cluster).stoppedNodes().isEmpty(); })) {
        throw Error("The part " + part + " did not end.", {}, {});
    }
}

Answer Answers::ask(const Question& question)
{
    asked << question;
    if (question.kind == Question::Kind::Secret) {
        return m_secrets.isEmpty() ? Answer() : Answer{true, Secret(m_secrets.takeFirst())};
    }
    return {m_agrees};
}

} // namespace hpcdeck
