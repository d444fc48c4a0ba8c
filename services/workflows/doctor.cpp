#include "services/workflows/doctor.h"

#include "services/core/paths.h"
#include "services/core/text.h"
#include "services/deploy/vault_mount.h"
#include "services/local/machine.h"
#include "services/monitor/outbox.h"
#include "services/tofu/tofu.h"
#include "services/vault/embedded.h"
#include "services/vault/keychain.h"

#include <QDir>

namespace hpcdeck::workflows {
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

QString describeStore(const Services& services)
{
    services.database.requireIntact();
    return counted(services.store.clusters().size(), "cluster") + " in " + paths::data();
}

Finding checkProviderCache()
{
    const QString folder = paths::cache() + "/providers";
    if (!QFileInfo::exists(folder)) {
        return {Severity::Info, "providers", "None is installed, so `tofu init` downloads them.",
                "`hpcdeck setup` installs them."};
    }
    return {Severity::Ok, "providers", folder};
}

Finding checkSshClient()
{
    const QString program = findProgram("ssh");
    if (program.isEmpty()) {
        return {Severity::Warning, "ssh", "OpenSSH's client is needed to attach a cluster.",
                "Install the package openssh-client, or openssh-clients on Red Hat's family."};
    }
    return {Severity::Ok, "ssh", program};
}

QString describeVault(vault::Vault& vault)
{
    vault.requireWritable({deploy::spareEntry});
    return vault.settings().isEmbedded() ? "embedded, at " + vault::embedded::address() + ", unsealed"
                                         : vault.settings().address + ", unsealed, logged in";
}

Finding checkKeychain()
{
    const QString problem = vault::keychain::problem();
    if (QFile::exists(vault::embedded::keyFile()) || !problem.isEmpty()) {
        return {Severity::Info, "keychain",
                (problem + " The embedded Vault's keys go in " + vault::embedded::keyFile() +
                 ", which only you can read.")
                    .trimmed(),
                "For a keychain, start the embedded Vault for the first time in a desktop session with GNOME "
                "Keyring or KWallet."};
    }
    return {Severity::Ok, "keychain", "available"};
}

} // namespace

QList<Finding> doctor(Services& services)
{
    QList<Finding> findings;
    findings << attempt("store", [&] { return describeStore(services); });
    if (!findings.last().isProblem()) {
        findings << monitor::findingsOnDelivery(services.store);
    }
    findings << attempt("tofu", tofu::tofuProgram);
    findings << checkProviderCache();
    findings << checkSshClient();
    findings << attempt("vault", [&] { return describeVault(services.vault()); });
    if (!findings.last().isProblem()) {
        findings << deploy::findingsAboutMount(services.vault());
    }
    findings << checkKeychain();
    findings << local::checkMachine();
    return findings;
}

} // namespace hpcdeck::workflows
