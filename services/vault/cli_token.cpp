#include "services/vault/cli_token.h"

#include "services/core/files.h"
#include "services/core/process.h"

#include <QDir>
#include <QRegularExpression>

namespace hpcdeck::vault {
namespace {

// Its configuration has no other setting, and is HCL or JSON.
QString configuredHelper()
{
    static const QRegularExpression setting(R"re(^[\s{]*"?token_helper"?\s*[=:]\s*"([^"]*)")re",
                                            QRegularExpression::MultilineOption);
    const QString file = qEnvironmentVariable("VAULT_CONFIG_PATH", QDir::homePath() + "/.vault");
    return QFileInfo(file).isFile() ? setting.match(readText(file)).captured(1) : QString();
}

Secret askHelper(const QString& helper, const QString& address)
{
    Command command{helper, {"get"}};
    command.environment.insert("VAULT_ADDR", address);
    Output output = run(command, {}, std::chrono::seconds(60));
    if (!output.ok()) {
        throw Error("Vault's token helper " + helper + " has failed.",
                    QString::fromUtf8(output.err.right(1000)), "See that `vault token lookup` works.",
                    Error::Kind::Refused);
    }
    return Secret(std::move(output.out).trimmed());
}

} // namespace

Secret tokenOfVaultProgram(const QString& address)
{
    if (!qEnvironmentVariableIsEmpty("VAULT_TOKEN")) {
        return Secret(qgetenv("VAULT_TOKEN").trimmed());
    }
    if (const QString helper = configuredHelper(); !helper.isEmpty()) {
        return askHelper(helper, address);
    }
    const QString file = QDir::homePath() + "/.vault-token";
    return QFile::exists(file) ? Secret(readText(file).trimmed()) : Secret();
}

} // namespace hpcdeck::vault
