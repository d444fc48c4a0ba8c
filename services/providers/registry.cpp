#include "services/providers/provider.h"

#include "services/catalog/provider_names.h"
#include "services/providers/account_only/account_only.h"
#include "services/providers/local/local.h"
#include "services/providers/ovh/ovh.h"

namespace hpcdeck::providers {
namespace {

class UnknownProvider : public Provider {
public:
    QString name() const override { return {}; }
};

} // namespace

const QList<const Provider*>& allProviders()
{
    static const QList<const Provider*> providers{
        &local(),      //
        &ovh(),        //
        &openstack(),  //
        &google(),     //
        &azure(),      //
        &kubernetes(), //
        &cloudflare(), //
    };
    return providers;
}

const Provider& providerCalled(const QString& name)
{
    for (const Provider* provider : allProviders()) {
        if (provider->name() == name) {
            return *provider;
        }
    }
    static const UnknownProvider unknown;
    return unknown;
}

const Provider& defaultProvider()
{
    return providerCalled(catalog::providerWithoutCloud());
}

const Provider& defaultCloud()
{
    return providerCalled(knownClouds().first().name);
}

} // namespace hpcdeck::providers
