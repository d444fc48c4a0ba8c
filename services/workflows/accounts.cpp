#include "services/workflows/accounts.h"

#include "services/core/files.h"
#include "services/core/text.h"
#include "services/store/store.h"

#include <QRegularExpression>

namespace hpcdeck {
namespace {

constexpr auto accountsFolder = "secret/hpcdeck/accounts/";
constexpr qint64 largestAccountFile = 256 << 10;

QString accountReference(const QString& provider, const QString& name)
{
    requireSoundName(name, "account");
    return accountsFolder + provider + '/' + name;
}

Account accountOf(const VaultEntry& entry)
{
    return {entry.path.section('/', -2, -2), entry.path.section('/', -1), entry.path, entry.updated, entry.facts};
}

void requireCompleteAccount(const SecretValues& values)
{
    const auto lacking = [&](QStringList names) {
        names.removeIf([&](const QString& name) { return values.contains(name); });
        return names;
    };
    const bool byClient = values.contains("OVH_CLIENT_ID") || values.contains("OVH_CLIENT_SECRET");
    const QStringList keys{"OVH_APPLICATION_KEY", "OVH_APPLICATION_SECRET", "OVH_CONSUMER_KEY"};
    if (byClient && lacking(keys) != keys) {
        throw Error::input("The account has both an application key and an OAuth client.", "OVH's provider takes one or the other.",
                           "Remove the account, and add it with one of them.");
    }
    const QStringList missing =
        lacking(QStringList{"OVH_ENDPOINT", "OVH_PROJECT_ID"} + (byClient ? QStringList{"OVH_CLIENT_ID", "OVH_CLIENT_SECRET"} : keys));
    if (!missing.isEmpty()) {
        throw Error::input("The account is not complete.", "It lacks " + missing.join(", ") + '.',
                           "Add that to the file or the form. What is no secret can also be given as --set NAME=VALUE.", missing.first());
    }
}

// The value after the equals sign: quoted, or bare up to a comment. Empty where a quote is not closed.
std::optional<QString> assignedValue(const QString& text)
{
    static const QRegularExpression quotedValue(
        R"re(\A(?|"((?:[^"\\]|\\.)*)"|'([^']*)'|[\x{201c}\x{2018}](.*)[\x{201d}\x{2019}])\s*([#;].*)?\z)re");
    static const QRegularExpression escape(R"(\\(["\\$`]))");
    static const QRegularExpression comment(R"((\A|\s)[#;].*|;\z)");
    if (const QRegularExpressionMatch match = quotedValue.match(text); match.hasMatch()) {
        return text.startsWith('"') ? match.captured(1).replace(escape, "\\1") : match.captured(1);
    }
    return text.startsWith('"') || text.startsWith('\'') ? std::nullopt : std::optional(QString(text).remove(comment).trimmed());
}

} // namespace

QList<AccountField> accountFields(const QString& provider)
{
    if (provider != "ovh") {
        throw Error::input("The provider \"" + provider + "\" has no accounts.", {}, "Accounts exist for: ovh.", "provider");
    }
    return {{"OVH_ENDPOINT", "API endpoint", false, {"endpoint"}},
            {"OVH_PROJECT_ID", "Project id", false, {"OVH_CLOUD_PROJECT_SERVICE", "project_id", "service_name"}},
            {"OVH_APPLICATION_KEY", "Application key", true, {"application_key"}},
            {"OVH_APPLICATION_SECRET", "Application secret", true, {"application_secret"}},
            {"OVH_CONSUMER_KEY", "Consumer key", true, {"consumer_key"}},
            {"OVH_CLIENT_ID", "Or OAuth client id", true, {"client_id"}},
            {"OVH_CLIENT_SECRET", "OAuth client secret", true, {"client_secret"}}};
}

QList<Account> listAccounts(Vault& vault)
{
    QList<Account> accounts;
    for (const VaultEntry& entry : vault.withMetadata(vault.listAll(accountsFolder))) {
        if (!entry.isFolder() && !entry.deleted) {
            accounts << accountOf(entry);
        }
    }
    return accounts;
}

Account findAccount(Vault& vault, const QString& provider, const QString& name)
{
    const std::optional<VaultEntry> entry = name.isEmpty() ? std::nullopt : vault.metadata(accountReference(provider, name));
    if (!entry || entry->deleted) {
        throw Error::input(name.isEmpty() ? "A cluster on " + provider + " needs an account."
                                          : "There is no " + provider + " account \"" + name + "\" in " + vault.settings().title() + '.',
                           {}, "`hpcdeck account list` shows them, and `hpcdeck account add` makes one.", "account");
    }
    return accountOf(*entry);
}

void saveAccount(const QString& provider, const QString& name, SecretValues values, Services& with)
{
    Vault& vault = with.vault();
    const QList<AccountField> fields = accountFields(provider);
    const QString reference = accountReference(provider, name);
    std::erase_if(values, [](const auto& pair) { return pair.second.isEmpty(); });
    values.merge(vault.read(reference).value_or(SecretValues()));
    requireCompleteAccount(values);

    QJsonObject settings;
    for (const AccountField& field : fields) {
        if (!field.secret) {
            settings[field.variable] = QString::fromUtf8(values[field.variable].reveal());
        }
    }
    with.journal.act({.cluster = "", .operation = "account add", .detail = provider + '/' + name},
                     [&] { vault.write(reference, values, settings); });
}

void retireAccount(const QString& provider, const QString& name, Services& with, Progress& progress)
{
    Vault& vault = with.vault();
    const Account account = findAccount(vault, provider, name);
    for (const Cluster& cluster : with.store.clusters()) {
        if (cluster.provider == provider && cluster.deployment.account == name && cluster.vault.isSameVault(vault.settings())) {
            throw Error::input("The cluster " + cluster.name + " uses the account " + name + '.', {}, "Destroy that cluster first.");
        }
    }
    progress.require({.title = "Remove the account " + name + '?', .detail = "All versions of " + account.reference + " are deleted."});
    with.journal.act({.cluster = "", .operation = "account remove", .detail = provider + '/' + name},
                     [&] { vault.purge(account.reference); });
}

SecretValues readAccountFile(const QString& provider, const QString& path)
{
    static const QRegularExpression assignment(R"(\A(?:export\s+|set\s+|\$env:)?([\w.-]+)\s*[=:]\s*(.*)\z)");
    static const QRegularExpression heading(R"(\A\[\s*(.*?)\s*\])");
    const QList<AccountField> fields = accountFields(provider);

    // ovh.conf keeps one section per endpoint, and names the one to use under [default].
    std::map<QString, SecretValues> sections;
    QString section = "default";
    int number = 0;
    for (const QString& written : readText(path, largestAccountFile).split('\n')) {
        ++number;
        const QString line = written.trimmed();
        section = line.contains(heading) ? heading.match(line).captured(1).toLower() : section;
        const QRegularExpressionMatch match = assignment.match(line);
        const auto field = std::find_if(fields.begin(), fields.end(), [&](const AccountField& known) {
            return (known.otherNames + QStringList(known.variable)).contains(match.captured(1), Qt::CaseInsensitive);
        });
        if (field == fields.end()) {
            continue;
        }
        std::optional<QString> value = assignedValue(match.captured(2));
        if (!value) {
            throw Error::input(QString("%1:%2 cannot be read.").arg(path).arg(number),
                               "The quotes around " + field->variable + " do not match.", "Correct that line.");
        }
        sections[section][field->variable] = Secret(std::move(*value));
    }

    SecretValues values = std::move(sections["default"]);
    sections.erase("default");
    if (!values.contains("OVH_ENDPOINT") && sections.size() == 1) {
        values["OVH_ENDPOINT"] = Secret(QString(sections.begin()->first));
    }
    if (values.contains("OVH_ENDPOINT")) {
        values.merge(sections[QString::fromUtf8(values["OVH_ENDPOINT"].reveal()).toLower()]);
    }
    if (values.empty()) {
        throw Error::input(path + " holds no " + provider + " account.",
                           sections.empty() ? "No line sets " + fields.first().variable + " or its like."
                                            : "It has several endpoints, and none under [default].",
                           "Give an .env file, or an ovh.conf that names its endpoint.");
    }
    return values;
}

void exportAccount(Vault& vault, const QString& provider, const QString& name, QProcessEnvironment& environment)
{
    static const QRegularExpression ofSomeCloud("^(OVH|OS|ARM|GOOGLE|KUBE)_");
    for (const QString& variable : environment.keys().filter(ofSomeCloud)) {
        environment.remove(variable);
    }
    if (provider == "local") {
        return;
    }
    SecretValues values = vault.read(findAccount(vault, provider, name).reference).value_or(SecretValues());
    for (const AccountField& field : accountFields(provider)) {
        if (values.contains(field.variable)) {
            environment.insert(field.variable == "OVH_PROJECT_ID" ? "OVH_CLOUD_PROJECT_SERVICE" : field.variable,
                               QString::fromUtf8(values[field.variable].reveal()));
        }
    }
}

} // namespace hpcdeck
