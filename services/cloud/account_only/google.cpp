#include "services/cloud/account_only/account_only.h"

#include "services/core/files.h"
#include "services/core/text.h"

namespace hpcdeck::cloud {
namespace {

class Google : public Provider {
public:
    QString name() const override { return "google"; }

    const Cloud* cloud() const override
    {
        static const Cloud account{
            .name = name(),
            .title = "Google Cloud",
            .files = "A service account's key, or application_default_credentials.json",
            .fields = {{"GOOGLE_PROJECT", "Project id", false, {"project_id", "quota_project_id"}},
                       {"GOOGLE_CREDENTIALS", "Key, as JSON", true}},
            .logins = {{"GOOGLE_CREDENTIALS"}},
            .projectFields = {"GOOGLE_PROJECT"},
            .variables = "^GOOGLE_",
        };
        return &account;
    }

    vault::SecretValues readAccount(const AccountFile& file) const override
    {
        vault::SecretValues values = file.fields();
        if (!file.isJson()) {
            return values;
        }
        // A key file is the credential as a whole.
        const QJsonObject key = parseJsonObject(file.text, file.path);
        if (key.contains("type")) {
            values["GOOGLE_CREDENTIALS"] = Secret(compactJson(key));
        }
        return values;
    }
};

} // namespace

const Provider& google()
{
    static const Google provider;
    return provider;
}

} // namespace hpcdeck::cloud
