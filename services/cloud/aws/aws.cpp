#include "services/cloud/aws/adapter.h"
#include "services/cloud/aws/profiles.h"
#include "services/cloud/provider.h"
#include "services/core/http.h"

namespace hpcdeck::cloud {
namespace {

class Aws : public ModuleProvider {
public:
    Aws() : ModuleProvider("aws") {}

    vault::SecretValues readAccount(const AccountFile& file) const override { return readAwsAccount(file); }

    void checkAccount(const vault::SecretValues& values) const override
    {
        if (cloud()->hasSeveralLogins(values)) {
            throw Error::input("The account has both keys and a profile.", {}, "Give one of them.");
        }
        const QUrl endpoint(valueIn(values, "AWS_ENDPOINT_URL"));
        const bool isSafe =
            endpoint.scheme() == "https" || (endpoint.scheme() == "http" && http::isLoopback(endpoint));
        if (values.contains("AWS_ENDPOINT_URL") && !isSafe) {
            throw Error::input("AWS_ENDPOINT_URL is not an https URL.", {}, "Give one, or leave it out.",
                               "AWS_ENDPOINT_URL");
        }
    }

    // Each resource names its own region, and the provider needs one all the same.
    void completeEnvironment(QProcessEnvironment& environment) const override
    {
        environment.insert("AWS_REGION", environment.value("AWS_REGION", AwsClient::globalRegion));
        if (!environment.contains("AWS_PROFILE")) {
            environment.insert("AWS_EC2_METADATA_DISABLED", "true");
        }
    }

    std::unique_ptr<Adapter> openAdapter(vault::SecretValues&& account, const QString& region,
                                         Progress& progress) const override
    {
        return std::make_unique<AwsAdapter>(std::move(account), region, progress);
    }
};

} // namespace

const Provider& aws()
{
    static const Aws provider;
    return provider;
}

} // namespace hpcdeck::cloud
