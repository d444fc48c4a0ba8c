#include "services/workflows/doctor.h"

#include "services/core/paths.h"
#include "services/core/text.h"
#include "services/tofu/tofu.h"
#include "services/vault/embedded.h"
#include "services/vault/keychain.h"
#include "services/workflows/local_nodes.h"

#include <QDir>

namespace hpcdeck {
namespace {

// `check` returns what it found, or throws what is wrong.
Finding attempt(const QString& subject, const std::function<QString()>& check)
{
    try {
        return {Severity::Ok, subject, check()};
    } catch (const Error& error) {
        return {Severity::Critical, subject, error.cause(), error.advice()};
    }
}

QString describeVault(Vault& vault)
{
    vault.requireWritable({"secret/hpcdeck/state/probe"});
    return vault.settings().isEmbedded() ? "embedded, at " + embeddedVault::address() + ", unsealed"
                                         : vault.settings().address + ", unsealed, logged in";
}

Finding checkKeychain()
{
    const QString problem = keychain::problem();
    if (QFile::exists(embeddedVault::keyFile()) || !problem.isEmpty()) {
        return {Severity::Info, "keychain",
                (problem + " The embedded Vault's keys go in " + embeddedVault::keyFile() + ", which only you can read.").trimmed(),
                "For a keychain, start the embedded Vault for the first time in a desktop session with GNOME Keyring or KWallet."};
    }
    return {Severity::Ok, "keychain", "available"};
}

} // namespace

QList<Finding> doctor(Services& with)
{
    QList<Finding> findings;
    findings << attempt("store", [&] { return counted(with.store.clusters().size(), "cluster") + " in " + paths::data(); });
    findings << attempt("tofu", tofuProgram);
    findings << (QFileInfo::exists(paths::cache() + "/providers")
                     ? Finding{Severity::Ok, "providers", paths::cache() + "/providers"}
                     : Finding{Severity::Info, "providers", "None is installed, so `tofu init` downloads them.",
                               "`hpcdeck setup` installs them."});
    findings << (findProgram("ssh").isEmpty()
                     ? Finding{Severity::Warning, "ssh", "OpenSSH's client is needed to attach a cluster.", "Install openssh-client."}
                     : Finding{Severity::Ok, "ssh", findProgram("ssh")});
    findings << attempt("vault", [&] { return describeVault(with.vault()); });
    findings << checkKeychain();
    findings << LocalNodes::prerequisites();
    findings << (LocalNodes::hasImage()
                     ? Finding{Severity::Ok, "node image", "cached"}
                     : Finding{Severity::Info, "node image", "It is not built yet.", "The first local cluster builds it."});
    return findings;
}

} // namespace hpcdeck
