#include "services/vault/embedded_server.h"

#include "services/core/lock.h"
#include "services/core/log.h"
#include "services/core/paths.h"
#include "services/core/ports.h"
#include "services/core/process.h"
#include "services/vault/embedded.h"

#include <QDeadlineTimer>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QSysInfo>

#include <csignal>

namespace hpcdeck::vault::embedded::server {
namespace {

using namespace std::chrono_literals;

QString stateFile(const QString& name)
{
    return makePrivateFolder(paths::state() + "/vault") + '/' + name;
}

int numberIn(const QString& path)
{
    return QFile::exists(path) ? readText(path).toInt() : 0;
}

QJsonObject objectIn(const QString& path)
{
    return QFile::exists(path) ? readJsonObject(path) : QJsonObject();
}

// The server holds two locks while it lives. One is beside the storage, and so keeps out a second server
// where the state folder was cleared, or is another host's. The other finds a server whose folder has gone.
QString storageLock()
{
    return folder() + "/alive";
}

QString stateLock()
{
    return stateFile("alive");
}

// Says which process, on which host, holds the storage's lock.
QString ownerFile()
{
    return folder() + "/owner.json";
}

bool isRunning()
{
    return Lock::isHeld(storageLock()) || Lock::isHeld(stateLock());
}

QJsonObject ownerOnThisHost()
{
    const QJsonObject owner = objectIn(ownerFile());
    if (!owner.isEmpty() && owner["boot"].toString() != QSysInfo::bootUniqueId()) {
        throw Error("The embedded Vault runs on " + owner["host"].toString() + '.',
                    "That host shares " + folder() + ", and only one server may use it.",
                    "Run hpcdeck there, or run `hpcdeck vault stop` there first.");
    }
    return owner;
}

int processId()
{
    const int recorded = Lock::isHeld(storageLock()) ? ownerOnThisHost()["pid"].toInt() : 0;
    return recorded > 0 ? recorded : numberIn(stateFile("pid"));
}

void endWith(const QList<int>& signals)
{
    const int pid = processId();
    for (const int signal : signals) {
        if (pid > 0 && isRunning()) {
            qCDebug(logs::vault) << "sending signal" << signal << "to the embedded server, process" << pid;
            kill(pid, signal);
            // A suspended process would not see it.
            kill(pid, SIGCONT);
        }
        for (const QDeadlineTimer deadline(10s); isRunning() && !deadline.hasExpired();) {
            Progress().pause(20ms);
        }
    }
    if (isRunning()) {
        throw Error("The embedded Vault does not end.", "It may be waiting for its disk.",
                    "Check " + folder() + ", then end the process that holds its file `alive` open.");
    }
}

void keepPortFree()
{
    const QString file = folder() + "/port";
    const int port = numberIn(file);
    if (port == 0 || !isLoopbackPortFree(port)) {
        writeFile(file, QByteArray::number(freeLoopbackPort()));
    }
}

Command serverCommand()
{
    // The storage is named from the server's working folder, which moves with the home.
    const QJsonObject file{{"path", QFileInfo(storage()).fileName()}};
    const QJsonObject listener{{"address", QUrl(address()).authority()}, {"tls_disable", true}};
    const QJsonObject config{{"storage", QJsonObject{{"file", file}}},
                             {"listener", QJsonArray{QJsonObject{{"tcp", listener}}}},
                             {"api_addr", address()},
                             {"pid_file", stateFile("pid")},
                             {"disable_mlock", true},
                             {"disable_clustering", true}};
    writeFile(stateFile("config.json"), QJsonDocument(config).toJson());

    QProcessEnvironment bare;
    bare.insert("HOME", stateFile(""));
    bare.insert("PATH", "/usr/bin:/bin");
    // Or the program starts a session bus of its own, and leaves it behind.
    bare.insert("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    return {program(), {"server", "-config=" + stateFile("config.json")}, folder(), bare};
}

} // namespace

QString folder()
{
    return paths::data() + "/vault";
}

QString storage()
{
    return folder() + "/storage";
}

QString logFile()
{
    return stateFile("log");
}

QString address()
{
    return "http://127.0.0.1:" + QString::number(numberIn(folder() + "/port"));
}

bool isServing()
{
    if (!Lock::isHeld(storageLock())) {
        return false;
    }
    ownerOnThisHost();
    return true;
}

void start()
{
    if (program().isEmpty()) {
        throw Error("Vault is not installed.",
                    "Neither `vault` nor `bao` is on PATH, and VAULT_ADDR names no server.",
                    "Install either (`hpcdeck setup` does), or set VAULT_ADDR to your own Vault.");
    }
    // In an orderly end it would write to where its storage was.
    endWith({SIGKILL});
    makePrivateFolder(folder());
    keepPortFree();
    QFile::remove(ownerFile());
    QFile::remove(stateFile("pid"));

    qCDebug(logs::vault) << "starting the embedded server at" << address() << "on" << storage();
    const Descriptor log = createLogFile(logFile());
    Detached process(serverCommand(), {{1, log.get()},
                                       {2, log.get()},
                                       {8, Lock::take(storageLock()).descriptor()},
                                       {9, Lock::take(stateLock()).descriptor()}});
    // It writes that file once it listens.
    for (const QDeadlineTimer deadline(60s); numberIn(stateFile("pid")) == 0; Progress().pause(20ms)) {
        if (process.exitCode() || deadline.hasExpired()) {
            process.signalAll(SIGKILL);
            throw Error("The embedded Vault did not start.", readText(logFile()).right(600),
                        "Its log is " + logFile() + '.');
        }
    }
    const QJsonObject owner{{"pid", numberIn(stateFile("pid"))},
                            {"host", QSysInfo::machineHostName()},
                            {"boot", QString(QSysInfo::bootUniqueId())}};
    writeFile(ownerFile(), QJsonDocument(owner).toJson());
}

bool stop()
{
    const bool wasRunning = isRunning();
    if (isServing() && QFile::exists(storage())) {
        endWith({SIGTERM, SIGKILL});
    } else {
        endWith({SIGKILL});
    }
    return wasRunning;
}

} // namespace hpcdeck::vault::embedded::server
