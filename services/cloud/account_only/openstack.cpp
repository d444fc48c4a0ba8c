#include "services/cloud/account_only/account_only.h"

#include "services/core/yaml.h"

namespace hpcdeck::cloud {
namespace {

class OpenStack : public Provider {
public:
    QString name() const override { return "openstack"; }

    const Cloud* cloud() const override
    {
        static const Cloud account{
            .name = name(),
            .title = "OpenStack",
            .files = "A clouds.yaml or an openrc",
            .fields =
                {{"OS_AUTH_URL", "Identity URL", false, {"auth_url"}},
                 {"OS_REGION_NAME", "Region", false, {"region_name"}},
                 {"OS_PROJECT_ID", "Project id", false, {"project_id", "OS_TENANT_ID", "tenant_id"}},
                 {"OS_PROJECT_NAME",
                  "Project name",
                  false,
                  {"project_name", "OS_TENANT_NAME", "tenant_name"}},
                 {"OS_PROJECT_DOMAIN_NAME", "Project's domain", false, {"project_domain_name"}},
                 {"OS_PROJECT_DOMAIN_ID", "Project's domain id", false, {"project_domain_id"}},
                 {"OS_USER_DOMAIN_NAME", "User's domain", false, {"user_domain_name"}},
                 {"OS_USER_DOMAIN_ID", "User's domain id", false, {"user_domain_id"}},
                 {"OS_CACERT", "CA certificate's file", false, {"cacert"}},
                 {"OS_USERNAME", "User", false, {"username"}},
                 {"OS_PASSWORD", "Password", true, {"password"}},
                 {"OS_APPLICATION_CREDENTIAL_ID", "Or credential id", false, {"application_credential_id"}},
                 {"OS_APPLICATION_CREDENTIAL_SECRET",
                  "Credential's secret",
                  true,
                  {"application_credential_secret"}}},
            .needs = {"OS_AUTH_URL"},
            .logins = {{"OS_USERNAME", "OS_PASSWORD"},
                       {"OS_APPLICATION_CREDENTIAL_ID", "OS_APPLICATION_CREDENTIAL_SECRET"}},
            .projectFields = {"OS_PROJECT_ID", "OS_PROJECT_NAME"},
            .variables = "^OS_",
        };
        return &account;
    }

    vault::SecretValues readAccount(const AccountFile& file) const override
    {
        if (!file.hasKey("clouds")) {
            return file.fields();
        }
        const QJsonObject all = parseYaml(file.text, file.path)["clouds"].toObject();
        const QString& wanted = file.accountName;
        if (all.size() != 1 && !all.contains(wanted)) {
            throw Error::input(file.path + " holds several clouds, and none is called " + wanted + '.', {},
                               "Name the account after one of: " + all.keys().join(", ") + '.');
        }
        const QJsonValue chosen = all.value(all.contains(wanted) ? wanted : all.keys().first());
        vault::SecretValues values = file.fieldsIn(chosen["auth"]);
        values.merge(file.fieldsIn(chosen));
        return values;
    }
};

} // namespace

const Provider& openstack()
{
    static const OpenStack provider;
    return provider;
}

} // namespace hpcdeck::cloud
