#include "services/tofu/tofu.h"

#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/core/text.h"

#include <QDir>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QThread>
#include <QVersionNumber>

#include <csignal>
#include <mutex>

namespace hpcdeck {
namespace {

// Holds the lock for as long as tofu runs, and notes its process id and exit code. Providers outlive a killed tofu,
// so they do not get the lock, and are ended with the rest of the process group.
constexpr auto keeper = R"sh(
run=$1; shift
sh -c 'echo $$ >"$0.pid"; exec "$@"' "$run" "$@" 9>&-
status=$?
echo $status >"$run.exit"
trap '' TERM
kill -TERM 0
exit $status
)sh";

int numberIn(const QString& path)
{
    QFile file(path);
    bool ok = false;
    const int number = file.open(QFile::ReadOnly) ? file.readAll().trimmed().toInt(&ok) : 0;
    return ok ? number : -1;
}

// For a command that has no JSON for its errors. The lines of code that they quote are left out, as a default may be secret.
QString causesInProse(QString said)
{
    static const QRegularExpression frame(R"(^[╷│╵] ?|^[│ ]*\d+: .*)", QRegularExpression::MultilineOption);
    static const QRegularExpression place(R"(\A(.*?) on (\S+) line (\d+)(?:, in .*?)?: )");
    QStringList causes = said.remove(frame).remove(frame).split("Error: ").mid(1, 12);
    for (QString& cause : causes) {
        cause = cause.simplified().replace(place, "\\2:\\3: \\1. ");
    }
    return causes.isEmpty() ? said.right(1500) : causes.join('\n');
}

QVersionNumber versionOf(const QString& program)
{
    const Output output = run({program, {"version", "-json"}, {}, tofuEnvironment()});
    return QVersionNumber::fromString(QJsonDocument::fromJson(output.out.mid(output.out.indexOf('{')))["terraform_version"].toString());
}

} // namespace

QString tofuProgram()
{
    static std::mutex mutex;
    static QHash<QString, QVersionNumber> versions;
    const std::scoped_lock lock(mutex);
    QString why = "`tofu` is not on PATH.";
    for (const QString& program : {findProgram("tofu"), paths::cache() + "/tools/bin/tofu"}) {
        if (!QFileInfo(program).isExecutable()) {
            continue;
        }
        if (!versions.contains(program)) {
            versions[program] = versionOf(program);
        }
        if (versions[program] >= QVersionNumber(1, 11)) {
            return program;
        }
        why = program + (versions[program].isNull() ? " does not tell its version." : " is version " + versions[program].toString() + '.');
    }
    throw Error("OpenTofu 1.11 or later is not installed.", why, "`hpcdeck setup` installs it; or put `tofu` on PATH yourself.");
}

QProcessEnvironment tofuEnvironment()
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    static const QRegularExpression unwanted(
        "^(TF_(LOG|CLI_ARGS|DATA_DIR|WORKSPACE|TEMP_LOG|REATTACH|ENCRYPTION)|TOFU_CPU_PROFILE|OTEL_|TERRAFORM_VAULT_LOG)");
    for (const QString& name : environment.keys().filter(unwanted)) {
        environment.remove(name);
    }
    // Or every run starts with a warning that is not JSON.
    if (!QFile::exists(environment.value("TF_CLI_CONFIG_FILE"))) {
        environment.remove("TF_CLI_CONFIG_FILE");
    }
    environment.insert("TF_IN_AUTOMATION", "1");
    return environment;
}

QProcessEnvironment tofuEnvironmentWithoutVariables()
{
    QProcessEnvironment environment = tofuEnvironment();
    for (const QString& name : environment.keys().filter(QRegularExpression("^TF_VAR_"))) {
        environment.remove(name);
    }
    return environment;
}

QJsonObject describeModule(const QString& folder)
{
    const Output output = run({tofuProgram(), {"show", "-json", "-module=.", "-no-color"}, folder, tofuEnvironment()});
    const QJsonObject described = QJsonDocument::fromJson(output.out)["root_module"].toObject();
    if (!output.ok()) {
        throw Error::input("OpenTofu cannot read " + folder + '.', causesInProse(QString::fromUtf8(output.err)),
                           "Correct what it names, and try again.");
    }
    return described;
}

QString encryptionFor(const Secret& passphrase)
{
    // The fewest rounds that OpenTofu allows: stretching adds nothing to 256 random bits.
    return QString(R"(key_provider "pbkdf2" "hpcdeck" {
  passphrase    = "%1"
  iterations    = 200000
  hash_function = "sha256"
}
method "aes_gcm" "hpcdeck" { keys = key_provider.pbkdf2.hpcdeck }
state {
  method   = method.aes_gcm.hpcdeck
  enforced = true
}
plan {
  method   = method.aes_gcm.hpcdeck
  enforced = true
}
)")
        .arg(QString::fromUtf8(passphrase.reveal()));
}

Tofu::Tofu(QString folder, QString runFolder, const QProcessEnvironment& environment, int lockDescriptor)
    : m_folder(std::move(folder)), m_runFolder(std::move(runFolder)), m_environment(environment), m_lock(lockDescriptor)
{
}

TofuEvents Tofu::follow(const QStringList& arguments, const QString& advice, Progress& progress, TofuEvents events) const
{
    progress.throwIfCancelled();
    const QString& verb = arguments.first();
    const QString run = makePrivateFolder(m_runFolder) + '/' + verb;
    QFile::remove(run + ".pid");
    QFile::remove(run + ".exit");
    const QStringList words =
        QStringList{"-c", keeper, "tofu-keeper", run, tofuProgram(), verb, "-json", "-input=false"} + arguments.mid(1);
    Detached keeperProcess({"/bin/sh", words, m_folder, m_environment}, run + ".jsonl", m_lock);

    QFile log(run + ".jsonl");
    log.open(QFile::ReadOnly | QFile::Unbuffered);
    QByteArray unread;
    bool interrupted = false;
    for (bool ended = false; !ended; QThread::msleep(ended ? 0 : 15)) {
        ended = keeperProcess.exitCode().has_value();
        unread += log.readAll();
        for (qsizetype end = 0; (end = unread.indexOf('\n')) >= 0; unread.remove(0, end + 1)) {
            events.read(QByteArrayView(unread).first(end), progress);
        }
        // Exactly one: a second makes it quit without saving its state.
        if (!ended && !interrupted && progress.cancelled() && numberIn(run + ".pid") > 0) {
            progress.step("Stopping OpenTofu, which saves its state first");
            interrupted = kill(numberIn(run + ".pid"), SIGINT) == 0;
        }
    }

    const int exitCode = keeperProcess.exitCode().value_or(0);
    if (exitCode == 0) {
        return events;
    }
    progress.throwIfCancelled();
    if (exitCode > 128) {
        throw Error("OpenTofu was killed during its " + verb + '.', QString("Signal %1 ended it.").arg(exitCode - 128), advice,
                    Error::Kind::Killed);
    }
    throw events.failure("OpenTofu's " + verb + " failed.", advice);
}

Output Tofu::capture(const QStringList& arguments, const Progress& progress) const
{
    Output output = run({tofuProgram(), arguments, m_folder, m_environment}, progress);
    if (!output.ok() && !output.err.contains("No state file")) {
        throw Error("`tofu " + arguments.first() + "` failed.", QString::fromUtf8(output.err.right(1500)),
                    "Correct what it names, and try again.");
    }
    return output;
}

void Tofu::init(Progress& progress) const
{
    follow({"init"}, "If it could not download a provider, check the network; `hpcdeck setup` installs those of a local cluster.",
           progress);
}

Plan Tofu::plan(const PlanOptions& options, Progress& progress) const
{
    const QString file = m_runFolder + "/saved.plan";
    QStringList arguments{"plan", "-out=" + file};
    if (options.destroy) {
        arguments << "-destroy";
    }
    for (const QString& address : options.targets) {
        arguments << "-target=" + address;
    }
    for (const QString& address : options.replace) {
        arguments << "-replace=" + address;
    }
    TofuEvents events = follow(arguments, "Nothing has changed. Correct what it names, and try again.", progress);
    // OpenTofu reports them in the order in which its threads get to them.
    std::sort(events.changes.begin(), events.changes.end(),
              [](const Change& a, const Change& b) { return compareNaturally(a.address, b.address) < 0; });
    return {file, events.changes, events.drift};
}

QJsonObject Tofu::inspect(const Plan& plan, const Progress& progress) const
{
    Output output = capture({"show", "-json", "-no-color", plan.file}, progress);
    QJsonObject json = QJsonDocument::fromJson(output.out).object();
    wipe(output.out);
    return json;
}

QJsonObject Tofu::apply(const Plan& plan, Progress& progress) const
{
    progress.applying(plan.changes);
    return follow({"apply", plan.file}, "Mend the cause, then recover the cluster; or destroy it.", progress, {.changes = plan.changes})
        .outputs;
}

QJsonObject Tofu::outputs(const Progress& progress) const
{
    Output output = capture({"output", "-json", "-no-color"}, progress);
    QJsonObject json = QJsonDocument::fromJson(output.out).object();
    wipe(output.out);
    return json;
}

QStringList Tofu::stateAddresses(const Progress& progress) const
{
    return QString::fromUtf8(capture({"state", "list", "-no-color"}, progress).out).split('\n', Qt::SkipEmptyParts);
}

int Tofu::pass(const QStringList& arguments) const
{
    Command command{tofuProgram(), arguments, m_folder, m_environment};
    command.environment.remove("TF_IN_AUTOMATION");
    return runInTerminal(command);
}

QJsonObject Tofu::lostByKilledApply(const QString& runFolder)
{
    const int exitCode = numberIn(runFolder + "/apply.exit");
    const bool killed = QFile::exists(runFolder + "/apply.jsonl") && (exitCode < 0 || exitCode > 128);
    return killed ? TofuEvents::of(readFile(runFolder + "/apply.jsonl")).begun : QJsonObject();
}

void Tofu::forgetLastApply(const QString& runFolder)
{
    QFile::remove(runFolder + "/apply.jsonl");
}

} // namespace hpcdeck
