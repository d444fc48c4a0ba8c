#include "services/store/settings.h"

#include "services/core/error.h"
#include "services/core/moment.h"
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
    return {{"actions",
             "Actions",
             "Whether drain, cancel and other actions run as your login, run with sudo, or are turned off.",
             {"direct", "sudo", "off"},
             "direct"},
            {"max_age_days",
             "Maximum password age",
             "After this many days the password is due for renewal. With 0 it never is.",
             {},
             0},
            {"admin_key_max_age_days",
             "Maximum age of the admin's key",
             "After this many days the admin's key is due for renewal. With 0 it never is.",
             {},
             0},
            {"host_keys_max_age_days",
             "Maximum age of the host keys",
             "After this many days the host keys are due for renewal. With 0 they never are.",
             {},
             0},
            {"munge_max_age_days",
             "Maximum age of the munge key",
             "After this many days the munge key is due for renewal. With 0 it never is.",
             {},
             0},
            {"unattended_munge",
             "Renew munge unattended",
             "Whether `hpcdeck watch` renews the munge key when it is due. That pauses all jobs for some "
             "seconds.",
             {"off", "on"},
             "off"},
            {"expires",
             "Expiry date",
             "Such as 2027-03-01 18:00, or 30d. `hpcdeck watch` warns three days before, and then stops the "
             "cluster.",
             {},
             ""},
            {"slurm_bin",
             "Slurm's folder",
             "The folder that holds scontrol. Set it only if a login shell does not find Slurm.",
             {},
             ""},
            {"slurm_cluster",
             "Slurm's cluster",
             "The cluster to ask, where one login host serves several. Leave it empty for the host's own.",
             {},
             ""},
            {"refresh",
             "Refresh interval",
             "The seconds between refreshes while you look at this cluster. The least is 2.",
             {},
             3},
            {"timeout", "Timeout", "The seconds to wait for a command on the cluster.", {}, 30},
            {"ssh_user",
             "SSH user",
             "Log in as this user, and not the one that the cluster was attached with. A login from Vault "
             "ignores it.",
             {},
             ""},
            {"ssh_identity_file",
             "SSH key",
             "The private key file to use. Leave it empty for the keys that ssh would try.",
             {},
             ""},
            {"ssh_client",
             "SSH client",
             "With auto, hpcdeck uses the system's ssh only where the login needs it. With openssh it always "
             "does.",
             {"auto", "openssh"},
             "auto"}};
}

QList<Setting> generalSettings()
{
    return {
        {"theme",
         "Theme",
         "The colours of the window. With system, it follows your desktop.",
         {"system", "light", "dark"},
         "system"},
        {"mouse",
         "Mouse in the terminal",
         "Whether the terminal console takes clicks and the wheel, from its next start.",
         {"on", "off"},
         "on"},
        {"max_age_days",
         "Maximum password age",
         "The days after which a new cluster's password is due for renewal. With 0 it never is.",
         {},
         0},
        {"ready_timeout",
         "Wait for nodes",
         "The seconds that a new cluster's nodes get to register. With 0 they get 120 on this machine and "
         "1,800 in a cloud.",
         {},
         0},
        {"busy_timeout",
         "Wait for jobs",
         "The seconds that a change or a stop waits for running jobs before it gives up, unless you choose "
         "to "
         "wait.",
         {},
         3600},
        {"alert_command",
         "Alert command",
         "A shell command that gets each alert as JSON on its standard input.",
         {},
         ""},
        {"alert_format",
         "Webhook's format",
         "The format of the webhook's messages. With auto, hpcdeck recognizes Slack, Discord and Teams by "
         "the URL.",
         {"auto", "json", "slack", "discord", "teams"},
         "auto"},
        {"vault.address",
         "Vault address",
         "The address of your own Vault. Leave it empty to use the embedded one. VAULT_ADDR overrides it.",
         {},
         ""},
        {"vault.namespace",
         "Namespace",
         "The Vault Enterprise namespace to work in. VAULT_NAMESPACE overrides it.",
         {},
         ""},
        {"vault.login",
         "Login method",
         "How hpcdeck logs in to Vault. A token is read from the secret file, VAULT_TOKEN or ~/.vault-token.",
         {"token", "approle", "kubernetes"},
         "token"},
        {"vault.role",
         "Role",
         "The role ID for an AppRole login, or the role's name for a Kubernetes login.",
         {},
         ""},
        {"vault.secret_file",
         "Secret file",
         "The file that holds the token, the AppRole secret ID or the service account token.",
         {},
         ""},
        {"vault.login_mount",
         "Login mount",
         "The path where the login method is mounted. Leave it empty for the method's name.",
         {},
         ""},
        {"vault.ca_cert",
         "CA certificate",
         "The PEM file of the authority that signed Vault's certificate. VAULT_CACERT overrides it.",
         {},
         ""},
        {"vault.client_cert",
         "Client certificate",
         "The PEM certificate to present, if Vault asks for one. VAULT_CLIENT_CERT overrides it.",
         {},
         ""},
        {"vault.client_key",
         "Client key",
         "The PEM file with that certificate's private key. VAULT_CLIENT_KEY overrides it.",
         {},
         ""},
        {"vault.allow_http",
         "Plain HTTP",
         "Allows an http:// address on another machine. Anyone on the network can then read every secret.",
         {"false", "true"},
         false},
        {"backend.type",
         "State backend",
         "Where new clusters keep their OpenTofu state, such as pg or s3. Set its options with `hpcdeck set "
         "backend.NAME VALUE`.",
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
        // Each of these is a length of time.
        const bool isDays = setting.name.endsWith("_days");
        const std::optional<qint64> number = unitsInSpan(text, isDays ? 86'400 : 1, setting.name);
        if (number && *number >= least && *number <= 100'000) {
            return *number;
        }
        throw wrong(QString("Give a whole number from %1 to 100,000, or a span such as %2.")
                        .arg(least)
                        .arg(isDays ? "12w" : "2m"));
    }
    if (setting.name.contains(QRegularExpression("_(cert|key|file)$")) &&
        !setting.name.startsWith("backend.")) {
        if (!QFileInfo(text).isReadable()) {
            throw Error::input("The value of " + setting.name + " is not a file that can be read.", {},
                               "Give the path of the file, not its content.", setting.name);
        }
        return QFileInfo(text).absoluteFilePath();
    }
    if (setting.name == "expires") {
        return futureMoment(text, setting.name).toString(Qt::ISODate);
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

void changeSetting(Services& services, const QString& cluster, const QString& name, const QString& text)
{
    const Setting setting = settingCalled(name, !cluster.isEmpty());
    if (name.startsWith("backend.")) {
        refuseBackendSecret(name, text);
    }
    QJsonValue before = setting.value;
    for (const Setting& stored : settingsOf(services.store, cluster)) {
        if (stored.name == name) {
            before = stored.value;
        }
    }
    // A form saves each field that the cursor leaves, even a date that has passed since.
    const QJsonValue value = text == before ? before : settingFromText(setting, text.trimmed());
    if (value == before) {
        return;
    }

    const auto save = [&] {
        if (cluster.isEmpty()) {
            const QJsonValue kept = value == setting.value ? QJsonValue(QJsonValue::Undefined) : value;
            services.database.transaction([&] { storeValue(services.store, name, kept); });
        } else {
            const QJsonObject changed{{name, value}};
            services.store.update(cluster, [&](Cluster& stored) { fromJson(changed, stored.preferences); });
        }
    };
    // A null text would be stored as NULL.
    const QString subject = cluster.isEmpty() ? "" : cluster;
    services.journal.act({.cluster = subject, .operation = "set", .detail = describeChange(setting, value)},
                         save);
}

} // namespace hpcdeck::store
