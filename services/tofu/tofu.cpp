#include "services/tofu/tofu.h"

#include "services/core/files.h"
#include "services/core/log.h"
#include "services/core/paths.h"
#include "services/core/text.h"

#include <QDir>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QThread>
#include <QVersionNumber>

#include <csignal>
#include <mutex>

namespace hpcdeck::tofu {
namespace {

// Holds the lock for as long as tofu runs, and notes its process id and exit code. Providers outlive a killed
// tofu, so they do not get the lock, and are ended with the rest of the process group.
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

// For a command that has no JSON for its errors. The lines of code that they quote are left out, as a default
// may be secret.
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

// What a command that is over quickly prints. Having no state yet is no failure.
QByteArray capture(const Command& command, const Progress& progress)
{
    Output output = run(command, progress);
    const QString verb = command.arguments.first();
    qCDebug(logs::tofu) << verb << "in" << command.folder << "ended with" << output.exitCode;
    if (!output.ok() && !output.err.contains("No state file")) {
        throw Error("`tofu " + verb + "` failed.", QString::fromUtf8(output.err.right(1500)),
                    "Correct what it names, and try again.");
    }
    return std::move(output.out);
}

QVersionNumber versionOf(const QString& program)
{
    const Output output = run({program, {"version", "-json"}, {}, tofuEnvironment()});
    return QVersionNumber::fromString(
        QJsonDocument::fromJson(output.out.mid(output.out.indexOf('{')))["terraform_version"].toString());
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
        if (versions[program].isNull()) {
            why = program + " does not tell its version.";
        } else {
            why = program + " is version " + versions[program].toString() + '.';
        }
    }
    throw Error("OpenTofu 1.11 or later is not installed.", why,
                "`hpcdeck setup` installs it; or put `tofu` on PATH yourself.");
}

QProcessEnvironment tofuEnvironment()
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    static const QRegularExpression unwanted("^(TF_(LOG|CLI_ARGS|DATA_DIR|WORKSPACE|TEMP_LOG|REATTACH|"
                                             "ENCRYPTION)|TOFU_CPU_PROFILE|OTEL_|TERRAFORM_VAULT_LOG)");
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
    const Output output =
        run({tofuProgram(), {"show", "-json", "-module=.", "-no-color"}, folder, tofuEnvironment()});
    const QJsonObject described = QJsonDocument::fromJson(output.out)["root_module"].toObject();
    if (!output.ok()) {
        throw Error::input("OpenTofu cannot read " + folder + '.',
                           causesInProse(QString::fromUtf8(output.err)),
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
    : m_folder(std::move(folder)), m_runFolder(std::move(runFolder)), m_environment(environment),
      m_lock(lockDescriptor)
{
}

TofuEvents Tofu::follow(const QStringList& arguments, const QString& advice, Progress& progress,
                        TofuEvents events) const
{
    progress.throwIfCancelled();
    const QString& verb = arguments.first();
    const QString run = makePrivateFolder(m_runFolder) + '/' + verb;
    QFile::remove(run + ".pid");
    QFile::remove(run + ".exit");
    const QStringList words =
        QStringList{"-c", keeper, "tofu-keeper", run, tofuProgram(), verb, "-json", "-input=false"} +
        arguments.mid(1);
    qCDebug(logs::tofu) << verb << "in" << m_folder << "writes its events to" << run + ".jsonl";
    Detached keeperProcess({"/bin/sh", words, m_folder, m_environment}, run + ".jsonl", m_lock);

    QFile log(run + ".jsonl");
    log.open(QFile::ReadOnly | QFile::Unbuffered);
    QByteArray unread;
    bool interrupted = false;
    while (true) {
        // Asked before reading, so that its last lines are not missed.
        const bool ended = keeperProcess.exitCode().has_value();
        unread += log.readAll();
        for (qsizetype end = 0; (end = unread.indexOf('\n')) >= 0; unread.remove(0, end + 1)) {
            events.read(QByteArrayView(unread).first(end), progress);
        }
        if (ended) {
            break;
        }
        // Exactly one: a second makes it quit without saving its state.
        if (!interrupted && progress.cancelled() && numberIn(run + ".pid") > 0) {
            progress.step("Stopping OpenTofu, which saves its state first");
            interrupted = kill(numberIn(run + ".pid"), SIGINT) == 0;
        }
        QThread::msleep(15);
    }

    const int exitCode = keeperProcess.exitCode().value_or(0);
    qCDebug(logs::tofu) << verb << "ended with" << exitCode << "and" << events.errors.size() << "errors";
    if (exitCode == 0) {
        return events;
    }
    progress.throwIfCancelled();
    if (exitCode > 128) {
        throw Error("OpenTofu was killed during its " + verb + '.',
                    QString("Signal %1 ended it.").arg(exitCode - 128), advice, Error::Kind::Killed);
    }
    throw events.failure("OpenTofu's " + verb + " failed.", advice);
}

Command Tofu::commandFor(const QStringList& arguments) const
{
    return {tofuProgram(), arguments, m_folder, m_environment};
}

QJsonObject Tofu::captureJson(const QStringList& arguments, const Progress& progress) const
{
    QByteArray text = capture(commandFor(arguments), progress);
    QJsonObject json = QJsonDocument::fromJson(text).object();
    wipe(text);
    return json;
}

void Tofu::init(Progress& progress) const
{
    follow({"init"},
           "If it could not download a provider, check the network; `hpcdeck setup` installs those of a "
           "local cluster.",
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
    TofuEvents events =
        follow(arguments, "Nothing has changed. Correct what it names, and try again.", progress);
    // OpenTofu reports them in the order in which its threads get to them.
    std::sort(events.changes.begin(), events.changes.end(),
              [](const Change& a, const Change& b) { return compareNaturally(a.address, b.address) < 0; });
    return {file, events.changes, events.drift};
}

QJsonObject Tofu::inspect(const Plan& plan, const Progress& progress) const
{
    return captureJson({"show", "-json", "-no-color", plan.file}, progress);
}

QJsonObject Tofu::apply(const Plan& plan, Progress& progress) const
{
    progress.applying(plan.changes);
    return follow({"apply", plan.file}, "Fix the cause, then recover the cluster; or destroy it.", progress,
                  {.changes = plan.changes})
        .outputs;
}

QJsonObject Tofu::outputs(const Progress& progress) const
{
    return captureJson({"output", "-json", "-no-color"}, progress);
}

QStringList Tofu::stateAddresses(const Progress& progress) const
{
    const QByteArray lines = capture(commandFor({"state", "list", "-no-color"}), progress);
    return QString::fromUtf8(lines).split('\n', Qt::SkipEmptyParts);
}

bool Tofu::import(const QString& address, const QString& id, const Progress& progress) const
{
    // Some providers look before they answer, and say it in their own words.
    static const QRegularExpression isMissing("non-existent remote object|not found|NotFound|Error 404");
    const Output output =
        run(commandFor({"import", "-no-color", "-input=false", "-backup=-", address, id}), progress);
    const QString said = causesInProse(QString::fromUtf8(output.err));
    if (said.contains("Invalid for_each argument") || said.contains("Invalid count argument")) {
        return false;
    }
    if (!output.ok() && !said.contains(isMissing)) {
        throw Error("The resource " + address + " could not be imported into the state.", said,
                    "Correct what it names, and try again.");
    }
    return true;
}

void Tofu::forget(const QStringList& addresses, const Progress& progress) const
{
    capture(commandFor(QStringList{"state", "rm", "-no-color", "-backup=-"} + addresses), progress);
}

QJsonObject Tofu::inspectState(const Progress& progress) const
{
    return captureJson({"show", "-json", "-no-color"}, progress);
}

// `state push` reads no encrypted file. So a copy is made the state of an empty folder, and is piped from
// there.
void Tofu::pushState(const QString& file, const Progress& progress) const
{
    const QTemporaryDir empty(makePrivateFolder(m_runFolder) + "/state-XXXXXX");
    if (!empty.isValid()) {
        throw Error("Cannot make a folder in " + m_runFolder + '.', empty.errorString(),
                    "Check its permissions, and the free space.");
    }
    writeFile(empty.filePath("terraform.tfstate"), readFile(file, 1 << 30));
    Command pull = commandFor({"state", "pull", "-no-color"});
    pull.folder = empty.path();
    pushStateText(capture(pull, progress), progress);
}

bool Tofu::editState(const std::function<QString(const QString&)>& edit, const Progress& progress) const
{
    static const QRegularExpression serial(R"("serial":\s*(\d+))");
    const QString state = QString::fromUtf8(capture(commandFor({"state", "pull", "-no-color"}), progress));
    QString edited = edit(state);
    if (edited == state) {
        return false;
    }
    // Only a later state is taken.
    const QRegularExpressionMatch match = serial.match(edited);
    const QString next = QString::number(match.captured(1).toLongLong() + 1);
    edited.replace(match.capturedStart(1), match.capturedLength(1), next);
    pushStateText(edited.toUtf8(), progress);
    return true;
}

// Once begun it is not cancelled, which could leave half a state.
void Tofu::pushStateText(QByteArray state, const Progress& progress) const
{
    progress.throwIfCancelled();
    Command push = commandFor({"state", "push", "-no-color", "-"});
    push.input = std::move(state);
    capture(push, {});
    wipe(push.input);
}

int Tofu::pass(const QStringList& arguments) const
{
    Command command = commandFor(arguments);
    command.environment.remove("TF_IN_AUTOMATION");
    return runInTerminal(command);
}

QJsonObject Tofu::lostByKilledApply(const QString& runFolder)
{
    const int exitCode = numberIn(runFolder + "/apply.exit");
    const bool killed = QFile::exists(runFolder + "/apply.jsonl") && (exitCode < 0 || exitCode > 128);
    if (!killed) {
        return {};
    }
    return TofuEvents::of(readFile(runFolder + "/apply.jsonl")).begun;
}

void Tofu::forgetLastApply(const QString& runFolder)
{
    QFile::remove(runFolder + "/apply.jsonl");
}

} // namespace hpcdeck::tofu
