#include "services/cloud/provider.h"

#include "services/cloud/others/others.h"

namespace hpcdeck::cloud {

// The build lists the folders that have an adapter.
#define ADAPTER(name) const Provider& name();
#include "adapters.inc"
#undef ADAPTER

const QList<const Provider*>& allProviders()
{
    static const QList<const Provider*> providers = [] {
        QList<const Provider*> all{
#define ADAPTER(name) &name(),
#include "adapters.inc"
#include "services/catalog/provider_names.h"
#undef ADAPTER
        };
        std::ranges::sort(all, {},
                          [](const Provider* one) { return catalog::hpcProviders().indexOf(one->name()); });
        return all << &google() << &azure() << &kubernetes() << &cloudflare();
    }();
    return providers;
}

const Provider& providerCalled(const QString& name)
{
    for (const Provider* provider : allProviders()) {
        if (provider->name() == name) {
            return *provider;
        }
    }
    static const Provider unknown;
    return unknown;
}

} // namespace hpcdeck::cloud
