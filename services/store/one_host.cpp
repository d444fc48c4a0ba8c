#include "services/store/one_host.h"

#include "services/core/error.h"
#include "services/core/files.h"
#include <sys/vfs.h>

namespace hpcdeck::store {

bool isOnNetwork(const QString& folder)
{
    // NFS, Lustre, GPFS, BeeGFS, Ceph, AFS, and SMB twice.
    static const QList<quint32> kinds{0x6969,     0x0bd00bd0, 0x47504653, 0x19830326,
                                      0x00c36400, 0x5346414f, 0xff534d42, 0xfe534d42};
    struct statfs facts {};
    return statfs(QFile::encodeName(folder).constData(), &facts) == 0 &&
           kinds.contains(static_cast<quint32>(facts.f_type));
}

void requireOneHost(const QString& folder, const QString& host, bool isOverNetwork)
{
    const QString file = folder + "/host";
    const QString own = host + (isOverNetwork ? " network" : " disk");
    const QString noted = QFile::exists(file) ? readText(file).trimmed() : QString();
    const QString other = noted.section(' ', 0, 0);
    if (!other.isEmpty() && other != host && (isOverNetwork || noted.endsWith(" network"))) {
        throw Error("hpcdeck's files are shared over a network, and are in use on " + other + '.',
                    "Two hosts at once could damage them.",
                    "Run hpcdeck on " + other +
                        ". To move here, close hpcdeck and its watch there, run `hpcdeck vault stop` there, "
                        "and delete " +
                        file + ". Or give this host its own files, with HPCDECK_HOME.",
                    Error::Kind::Refused);
    }
    // A full disk must not keep anyone from freeing it.
    if (QFile note(file); noted != own && note.open(QFile::WriteOnly)) {
        note.write(own.toUtf8() + '\n');
    }
}

} // namespace hpcdeck::store
