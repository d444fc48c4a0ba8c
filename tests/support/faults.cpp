#include "tests/support/faults.h"

#include "services/core/error.h"
#include "services/core/files.h"
#include "tests/support/sandbox.h"

#include <QDir>

#include <csignal>

namespace hpcdeck {
namespace {

// Empty for a process that has ended.
QByteArray procFile(int pid, const QString& name)
{
    QFile file(QString("/proc/%1/%2").arg(pid).arg(name));
    return file.open(QFile::ReadOnly) ? file.readAll().trimmed() : QByteArray();
}

QList<int> descendantsOf(int pid)
{
    QList<int> found;
    for (const QByteArray& word : procFile(pid, QString("task/%1/children").arg(pid)).split(' ')) {
        if (const int child = word.toInt(); child > 0) {
            found << child << descendantsOf(child);
        }
    }
    return found;
}

} // namespace

PausedSshd::PausedSshd(const Cluster& cluster, const QString& node)
{
    const int launcher = readText(cluster.deployment.nodesFolder + "/nodes/" + node + "/pid").toInt();
    for (const int pid : descendantsOf(launcher)) {
        if (procFile(pid, "comm").startsWith("sshd") && kill(pid, SIGSTOP) == 0) {
            m_pids << pid;
        }
    }
    if (m_pids.isEmpty()) {
        throw Error(node + " has no sshd to pause.", {}, {});
    }
}

PausedSshd::~PausedSshd()
{
    for (const int pid : std::as_const(m_pids)) {
        kill(pid, SIGCONT);
    }
}

bool killTofuOf(const Cluster& cluster)
{
    for (const int pid : processesIn(cluster.deployment.folder)) {
        if (QFileInfo(QString("/proc/%1/exe").arg(pid)).symLinkTarget().endsWith("/tofu")) {
            return kill(pid, SIGKILL) == 0;
        }
    }
    return false;
}

} // namespace hpcdeck
