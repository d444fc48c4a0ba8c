#pragma once

#include "services/core/files.h"
#include "services/core/process.h"
#include "services/ssh/endpoint.h"
#include "services/ssh/keyring.h"

#include <QTemporaryDir>

namespace hpcdeck::ssh {

class Askpass;

// A login by the system's ssh, as a ControlMaster of hpcdeck's own. It ends with this, or with the process.
class Master {
public:
    Master(Endpoint endpoint, Keyring& keyring, Progress& progress);
    ~Master();

    QString socket() const { return m_folder.filePath("master"); }
    bool hasEnded() { return m_process->exitCode().has_value(); }
    void end() { m_lifeline = Descriptor(); }
    // The end of what it has printed.
    QString complaint() const;

private:
    QStringList hostKeyOptions(const Keyring& keyring) const;
    void awaitLogin(Askpass& askpass, const Progress& progress);
    Error failure() const;
    QString knownHostsFile() const { return m_folder.filePath("known_hosts"); }

    Endpoint m_endpoint;
    QTemporaryDir m_folder;
    Descriptor m_lifeline;
    std::unique_ptr<Detached> m_process;
};

} // namespace hpcdeck::ssh
