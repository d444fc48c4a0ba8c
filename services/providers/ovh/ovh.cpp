#include "services/providers/ovh/ovh.h"

#include "services/providers/accounts.h"
#include "services/providers/ovh/api.h"

namespace hpcdeck::providers {
namespace {

class Ovh : public Provider {
public:
    QString name() const override { return "ovh"; }

    const Cloud* cloud() const override
    {
        static const Cloud account{
            .name = name(),
            .title = "OVHcloud",
            .files = "An .env file or an ovh.conf",
            .fields = {{"OVH_ENDPOINT", "API endpoint", false, {"endpoint"}},
                       {"OVH_PROJECT_ID",
                        "Project id",
                        false,
                        {"OVH_CLOUD_PROJECT_SERVICE", "project_id", "service_name"}},
                       {"OVH_APPLICATION_KEY", "Application key", true, {"application_key"}},
                       {"OVH_APPLICATION_SECRET", "Application secret", true, {"application_secret"}},
                       {"OVH_CONSUMER_KEY", "Consumer key", true, {"consumer_key"}},
                       {"OVH_CLIENT_ID", "Or OAuth client id", true, {"client_id"}},
                       {"OVH_CLIENT_SECRET", "OAuth client secret", true, {"client_secret"}}},
            .needs = {"OVH_ENDPOINT", "OVH_PROJECT_ID"},
            .logins = {{"OVH_APPLICATION_KEY", "OVH_APPLICATION_SECRET", "OVH_CONSUMER_KEY"},
                       {"OVH_CLIENT_ID", "OVH_CLIENT_SECRET"}},
            .projectFields = {"OVH_PROJECT_ID"},
            .variables = "^OVH_",
        };
        return &account;
    }

    // ovh.conf keeps one section per endpoint, and names the one to use under [default].
    vault::SecretValues readAccount(const AccountFile& file) const override
    {
        if (file.isJson()) {
            return file.fields();
        }
        std::map<QString, vault::SecretValues> sections = file.sections();
        vault::SecretValues values = std::move(sections["default"]);
        sections.erase("default");
        if (!values.contains("OVH_ENDPOINT") && sections.size() == 1) {
            values["OVH_ENDPOINT"] = Secret(QString(sections.begin()->first));
        }
        if (values.contains("OVH_ENDPOINT")) {
            const QString endpoint = QString::fromUtf8(values["OVH_ENDPOINT"].reveal());
            values.merge(sections[endpoint.toLower()]);
        } else if (!sections.empty()) {
            throw Error::input(file.path + " holds no ovh account.",
                               "It has several endpoints, and none under [default].",
                               "Give an .env file, or an ovh.conf that names its endpoint.");
        }
        return values;
    }

    void checkAccount(const vault::SecretValues& values) const override
    {
        const auto isGiven = [&](const QString& variable) { return values.contains(variable); };
        const auto isBegun = [&](const QStringList& login) {
            return std::any_of(login.begin(), login.end(), isGiven);
        };
        if (std::all_of(cloud()->logins.begin(), cloud()->logins.end(), isBegun)) {
            throw Error::input("The account has both an application key and an OAuth client.",
                               "OVH's provider takes one or the other.", "Give one of them.");
        }
    }

    void completeEnvironment(QProcessEnvironment& environment) const override
    {
        if (environment.contains("OVH_PROJECT_ID")) {
            environment.insert("OVH_CLOUD_PROJECT_SERVICE", environment.value("OVH_PROJECT_ID"));
            environment.remove("OVH_PROJECT_ID");
        }
        // Given its name, the provider would fill in from that section of the operator's own ~/.ovh.conf.
        environment.insert("OVH_ENDPOINT", ovhEndpointUrl(environment.value("OVH_ENDPOINT")));
    }

    std::unique_ptr<CloudApi> openApi(vault::SecretValues&& account, const QJsonObject& inputs,
                                      Progress& progress) const override
    {
        if (inputs["project_id"].isString()) {
            account["OVH_PROJECT_ID"] = Secret(inputs["project_id"].toString());
        }
        return std::make_unique<OvhApi>(std::move(account), progress);
    }

    bool canStopInstances() const override { return true; }

    // With the project known, the module's checks run in the plan, and not in the apply.
    QJsonObject suppliedInputs(const Cluster& cluster, Services& services) const override
    {
        const Account account = findAccount(services.vault(cluster), name(), cluster.deployment.account);
        return {{"project_id", account.project()}};
    }

    QStringList uniqueInputs() const override { return {"vlan_id", "project_id"}; }

    QString importId(const QString& type, const QString& id) const override
    {
        static const QHash<QString, QString> parents{
            {"ovh_cloud_project_network_private", "PROJECT/"},
            {"ovh_cloud_project_network_private_subnet_v2", "PROJECT/REGION/NETWORK_ID/"},
            {"ovh_cloud_project_gateway", "PROJECT/REGION/"},
            {"ovh_cloud_floating_ip", "PROJECT/"}};
        return parents.contains(type) ? parents[type] + id : QString();
    }
};

} // namespace

const Provider& ovh()
{
    static const Ovh provider;
    return provider;
}

} // namespace hpcdeck::providers
