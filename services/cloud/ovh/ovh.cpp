#include "services/cloud/ovh/adapter.h"
#include "services/cloud/provider.h"

namespace hpcdeck::cloud {
namespace {

class Ovh : public ModuleProvider {
public:
    Ovh() : ModuleProvider("ovh") {}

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
        if (cloud()->hasSeveralLogins(values)) {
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

    std::unique_ptr<Adapter> openAdapter(vault::SecretValues&& account, const QString& /*region*/,
                                         Progress& progress) const override
    {
        return std::make_unique<OvhAdapter>(std::move(account), progress);
    }
};

} // namespace

const Provider& ovh()
{
    static const Ovh provider;
    return provider;
}

} // namespace hpcdeck::cloud
