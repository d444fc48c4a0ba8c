#include "services/cloud/account_only/account_only.h"

namespace hpcdeck::cloud {
namespace {

class Azure : public Provider {
public:
    QString name() const override { return "azure"; }

    const Cloud* cloud() const override
    {
        static const Cloud account{
            .name = name(),
            .title = "Azure",
            .files = "An .env file, or the JSON of `az ad sp create-for-rbac`",
            .fields = {{"ARM_SUBSCRIPTION_ID",
                        "Subscription id",
                        false,
                        {"subscriptionId", "AZURE_SUBSCRIPTION_ID"}},
                       {"ARM_TENANT_ID", "Tenant id", false, {"tenant", "tenantId", "AZURE_TENANT_ID"}},
                       {"ARM_CLIENT_ID", "Client id", false, {"appId", "clientId", "AZURE_CLIENT_ID"}},
                       {"ARM_CLIENT_SECRET",
                        "Client secret",
                        true,
                        {"password", "clientSecret", "AZURE_CLIENT_SECRET"}}},
            .needs = {"ARM_SUBSCRIPTION_ID", "ARM_TENANT_ID"},
            .logins = {{"ARM_CLIENT_ID", "ARM_CLIENT_SECRET"}},
            .projectFields = {"ARM_SUBSCRIPTION_ID"},
            .variables = "^ARM_",
        };
        return &account;
    }
};

} // namespace

const Provider& azure()
{
    static const Azure provider;
    return provider;
}

} // namespace hpcdeck::cloud
