#include "services/cloud/checklist.h"
#include "services/cloud/others/oauth.h"
#include "services/cloud/others/others.h"
#include "services/core/text.h"
#include <QJsonArray>

namespace hpcdeck::cloud {
namespace {

class AzureAdapter : public Adapter {
public:
    AzureAdapter(vault::SecretValues account, Progress& progress)
        : m_account(std::move(account)), m_progress(progress)
    {
    }

    QList<Finding> check() override
    {
        Checklist list(m_progress);
        const auto logIn = [this] {
            token();
            return "accepted";
        };
        if (list.check("keys", logIn)) {
            list.check("subscription", [this] { return subscription()["displayName"].toString(); });
        }
        return list.findings;
    }

    void requireUsable() override { subscription(); }

    // Where the check has a `server`, that must be one of the resource's host names.
    QString failureOf(const QJsonObject& check) override
    {
        const QString path = check["resource"].toString();
        const QJsonValue found = call("GET", subscriptionPath() + '/' + QUrl::toPercentEncoding(path, "/"),
                                      check["api_version"].toString());
        if (found.isUndefined()) {
            return "The subscription " + subscription()["displayName"].toString() + " has no " + path + '.';
        }
        const QJsonValue properties = found["properties"];
        const QJsonArray hosts{properties["fqdn"], properties["privateFQDN"]};
        const QUrl server(check["server"].toString());
        const QString host = server.host();
        // A tunnel may lead anywhere.
        if (!host.isEmpty() && !http::isLoopback(server) && !hosts.contains(host)) {
            return "The kubeconfig leads to " + host + ", and " + found["name"].toString() + " is at " +
                   hosts[0].toString(hosts[1].toString()) + '.';
        }
        return {};
    }

    // Of a storage account.
    bool renewKeysOf(const QString& id) override
    {
        const QString version = "2023-01-01";
        const QJsonArray before = call("POST", id + "/listKeys", version)["keys"].toArray();
        QJsonArray after;
        for (const QJsonValue key : before) {
            const QByteArray body = compactJson(QJsonObject{{"keyName", key["keyName"]}}).toUtf8();
            after = call("POST", id + "/regenerateKey", version, body)["keys"].toArray();
        }
        for (qsizetype index = 0; index < after.size(); ++index) {
            if (after.at(index)["value"] == before[index]["value"]) {
                return false;
            }
        }
        return !after.isEmpty();
    }

private:
    const Secret& token()
    {
        if (m_token.isEmpty()) {
            const QString tenant = QUrl::toPercentEncoding(valueIn(m_account, "ARM_TENANT_ID"));
            m_token = oauth::accessToken("Azure",
                                         "https://login.microsoftonline.com/" + tenant + "/oauth2/v2.0/token",
                                         {{"grant_type", "client_credentials"},
                                          {"client_id", valueIn(m_account, "ARM_CLIENT_ID")},
                                          {"client_secret", valueIn(m_account, "ARM_CLIENT_SECRET")},
                                          {"scope", "https://management.azure.com/.default"}},
                                         m_progress);
        }
        return m_token;
    }

    QJsonValue call(const QByteArray& method, const QString& path, const QString& version,
                    const QByteArray& body = {})
    {
        const QString url = "https://management.azure.com" + path + "?api-version=" + version;
        return oauth::call("Azure", method, url, token(), m_progress, body);
    }

    QString subscriptionPath() const
    {
        return "/subscriptions/" + QUrl::toPercentEncoding(valueIn(m_account, "ARM_SUBSCRIPTION_ID"));
    }

    QJsonValue subscription()
    {
        const QJsonValue found = call("GET", subscriptionPath(), "2022-12-01");
        if (found.isUndefined()) {
            throw Error::input(
                "Azure has no subscription " + valueIn(m_account, "ARM_SUBSCRIPTION_ID") +
                    " for this account.",
                "Its id is wrong, or the account has no role in it.",
                "Correct it with `hpcdeck account add NAME --provider azure --set ARM_SUBSCRIPTION_ID=ID`.",
                "account");
        }
        return found;
    }

    vault::SecretValues m_account;
    Progress& m_progress;
    Secret m_token;
};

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

    std::unique_ptr<Adapter> openAdapter(vault::SecretValues&& account, const QString& /*region*/,
                                         Progress& progress) const override
    {
        return std::make_unique<AzureAdapter>(std::move(account), progress);
    }
};

} // namespace

const Provider& azure()
{
    static const Azure provider;
    return provider;
}

} // namespace hpcdeck::cloud
