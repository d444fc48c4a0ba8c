#include "services/store/settings.h"

#include "services/core/error.h"
#include "services/core/record.h"
#include "services/core/text.h"
#include "services/slurm/environment.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace hpcdeck::store {
namespace {

// Each with its default, whose type is the setting's.
QList<Setting> clusterSettings()
{
    return {
        {"actions",
         "Actions",
         "How drain, cancel and the like are run.",
         {"direct", "sudo", "off"},
         "direct"},
        {"max_age_days", "Password's maximum age", "In days; 0 for none. Past it, renewal is due.", {}, 0},
        {"slurm_bin", "Slurm's folder", "Where scontrol is, if a login shell does not find it.", {}, ""},
        {"slurm_cluster", "Slurm's cluster", "As for --clusters. Empty for the login host's own.", {}, ""},
        {"refresh", "Refresh", "Seconds between refreshes while you use it; under 2 counts as 2.", {}, 3},
        {"timeout", "Timeout", "Seconds to wait for a remote command.", {}, 30},
        {"ssh_user",
         "SSH user",
         "In place of the one that it was attached with. Not for a login from Vault.",
         {},
         ""},
        {"ssh_identity_file",
         "SSH key",
         "A private key's file, in place of those that ssh would try.",
         {},
         ""},
        {"ssh_client",
         "SSH client",
         "auto takes the system's ssh where the login needs it, and openssh always does.",
         {"auto", "openssh"},
         "auto"}};
}

QList<Setting> generalSettings()
{
    return {
        {"theme", "Theme", "Of the window.", {"system", "light", "dark"}, "system"},
        {"max_age_days", "Password's maximum age", "For new clusters, in days; 0 for none.", {}, 0},
        {"ready_timeout",
         "Wait for nodes",
         "Seconds for a new cluster's nodes to register; 0 for 120 here and 1,800 in a cloud.",
         {},
         0},
        {"vault.address", "Vault address", "Empty for the embedded Vault. VAULT_ADDR comes first.", {}, ""},
        {"vault.namespace", "Namespace", "VAULT_NAMESPACE comes first.", {}, ""},
        {"vault.login",
         "Login",
         "A token comes from the file below, VAULT_TOKEN or ~/.vault-token.",
         {"token", "approle", "kubernetes"},
         "token"},
        {"vault.role", "Role", "The AppRole's role id, or the Kubernetes role.", {}, ""},
        {"vault.secret_file",
         "Secret's file",
         "Holds the token, the secret id or the service account's token.",
         {},
         ""},
        {"vault.login_mount", "Login's mount", "Where it is not the method's own name.", {}, ""},
        {"vault.ca_cert", "CA certificate", "A PEM file. VAULT_CACERT comes first.", {}, ""},
        {"vault.client_cert", "Client certificate", "A PEM file. VAULT_CLIENT_CERT comes first.", {}, ""},
        {"vault.client_key", "Client key", "A PEM file. VAULT_CLIENT_KEY comes first.", {}, ""},
        {"vault.allow_http",
         "Plain HTTP",
         "Allows it beyond loopback, where it exposes every secret.",
         {"false", "true"},
         false},
        {"backend.type",
         "State backend",
         "For new clusters, such as pg or s3. Its own settings are backend.NAME.",
         {},
         ""}};
}

QJsonValue settingFromText(const Setting& setting, const QString& text)
{
    const auto wrong = [&](const QString& advice) {
        return Error::input('"' + text + "\" does not fit " + setting.name + '.', {}, advice, setting.name);
    };
    if (text.isEmpty()) {
        return setting.value;
    }
    if (!setting.choices.isEmpty() && !setting.choices.contains(text)) {
        throw wrong("Choose one of: " + setting.choices.join(", ") + '.');
    }
    if (setting.value.isDouble()) {
        const int least = setting.value.toInt() > 0 ? 1 : 0;
        bool isNumber = false;
        if (const int number = text.toInt(&isNumber); isNumber && number >= least && number <= 100'000) {
            return number;
        }
        throw wrong(QString("Give a whole number from %1 to 100,000.").arg(least));
    }
    if (setting.name.contains(QRegularExpression("_(cert|key|file)$")) &&
        !setting.name.startsWith("backend.")) {
        if (!QFileInfo(text).isReadable()) {
            throw Error::input("The value of " + setting.name + " is no file that can be read.", {},
                               "Give the path of the file, not its content.", setting.name);
        }
        return QFileInfo(text).absoluteFilePath();
    }
    if (setting.name == "slurm_cluster" && !slurm::namesOneCluster(text)) {
        throw wrong("Name one cluster, as `sacctmgr show cluster` lists it.");
    }
    if (setting.name == "vault.address") {
        static const QRegularExpression address(R"(\A(https?://[^\s@?#]+?)/*\z)");
        if (!text.contains(address)) {
            throw wrong("Write it like https://vault.example.org:8200.");
        }
        return address.match(text).captured(1);
    }
    return setting.value.isBool() ? QJsonValue(text == "true") : QJsonValue(text);
}

// A backend's settings are written to each deployment's folder, which may go in git.
void refuseBackendSecret(const QString& name, const QString& text)
{
    static const QRegularExpression secretName(
        "password|secret_key|client_secret|access_key|token|credentials");
    static const QRegularExpression secretInside(R"(://[^/@:]*:[^/@]+@|password\s*=)");
    if (!text.isEmpty() && (name.contains(secretName) || text.contains(secretInside))) {
        throw Error::input(
            name + " would put a secret in every deployment's folder.", {},
            "Give it to the backend by its environment variable, such as PGPASSWORD or PG_CONN_STR.", name);
    }
}

// General settings such as vault.address are stored together, as one object under the part before the dot.
QJsonValue storedValue(const Store& store, const QString& name)
{
    const QJsonValue stored = store.setting(name.section('.', 0, 0));
    return name.contains('.') ? stored[name.section('.', 1)] : stored;
}

void storeValue(const Store& store, const QString& name, const QJsonValue& value)
{
    if (!name.contains('.')) {
        store.setSetting(name, value);
        return;
    }
    QJsonObject group = store.setting(name.section('.', 0, 0)).toObject();
    group.insert(name.section('.', 1), value);
    store.setSetting(name.section('.', 0, 0), group);
}

bool isOfBackend(const QString& name)
{
    static const QRegularExpression ofBackend(R"(\Abackend\.(?!type\z)\w+\z)");
    return name.contains(ofBackend);
}

// With its default.
Setting settingCalled(const QString& name, bool ofCluster)
{
    if (!ofCluster && isOfBackend(name)) {
        return {.name = name, .value = ""};
    }
    QStringList names;
    for (const Setting& setting : ofCluster ? clusterSettings() : generalSettings()) {
        if (setting.name == name) {
            return setting;
        }
        names << setting.name;
    }
    throw Error::input("There is no setting \"" + name + "\".", {},
                       didYouMean(name, names) + "These exist: " + names.join(", ") + '.');
}

QString describeChange(const Setting& setting, const QJsonValue& value)
{
    if (value == setting.value) {
        return setting.name + " to its default";
    }
    // The journal is for ever. Only a backend knows which of its settings are secret, and a role id is half
    // of a login.
    if (isOfBackend(setting.name) || setting.name == "vault.role") {
        return setting.name;
    }
    return setting.name + " = " + plainJson(value);
}

} // namespace

QList<Setting> settingsOf(const Store& store, const QString& cluster)
{
    if (!cluster.isEmpty()) {
        const QJsonValue preferences = toJson(store.cluster(cluster).preferences);
        QList<Setting> settings = clusterSettings();
        for (Setting& setting : settings) {
            setting.value = preferences[setting.name];
        }
        return settings;
    }
    QList<Setting> settings = generalSettings();
    for (Setting& setting : settings) {
        if (const QJsonValue stored = storedValue(store, setting.name); !stored.isUndefined()) {
            setting.value = stored;
        }
    }
    const QJsonObject backend = store.setting("backend").toObject();
    for (const QString& name : backend.keys()) {
        if (name != "type") {
            settings << Setting{"backend." + name, "Backend's " + name, {}, {}, backend[name]};
        }
    }
    return settings;
}

void changeSetting(Services& with, const QString& cluster, const QString& name, const QString& text)
{
    const Setting setting = settingCalled(name, !cluster.isEmpty());
    if (name.startsWith("backend.")) {
        refuseBackendSecret(name, text);
    }
    const QJsonValue value = settingFromText(setting, text.trimmed());
    QJsonValue before = setting.value;
    for (const Setting& stored : settingsOf(with.store, cluster)) {
        if (stored.name == name) {
            before = stored.value;
        }
    }
    // A form saves each field that the cursor leaves.
    if (value == before) {
        return;
    }

    const auto save = [&] {
        if (cluster.isEmpty()) {
            const QJsonValue kept = value == setting.value ? QJsonValue(QJsonValue::Undefined) : value;
            with.database.transaction([&] { storeValue(with.store, name, kept); });
        } else {
            const QJsonObject changed{{name, value}};
            with.store.update(cluster, [&](Cluster& stored) { fromJson(changed, stored.preferences); });
        }
    };
    // A null text would be stored as NULL.
    const QString subject = cluster.isEmpty() ? "" : cluster;
    with.journal.act({.cluster = subject, .operation = "set", .detail = describeChange(setting, value)},
                     save);
}

} // namespace hpcdeck::store
