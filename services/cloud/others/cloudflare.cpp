#include "services/cloud/others/others.h"

namespace hpcdeck::cloud {
namespace {

class Cloudflare : public Provider {
public:
    QString name() const override { return "cloudflare"; }

    const Cloud* cloud() const override
    {
        static const Cloud account{
            .name = name(),
            .title = "Cloudflare",
            .files = "An .env file",
            .fields = {{"CLOUDFLARE_API_TOKEN", "API token", true, {"CF_API_TOKEN"}}},
            .logins = {{"CLOUDFLARE_API_TOKEN"}},
            .variables = "^CLOUDFLARE_",
        };
        return &account;
    }
};

} // namespace

const Provider& cloudflare()
{
    static const Cloudflare provider;
    return provider;
}

} // namespace hpcdeck::cloud
