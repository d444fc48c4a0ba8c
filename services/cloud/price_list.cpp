#include "services/cloud/price_list.h"

namespace hpcdeck::cloud {

store::ListPrice PriceList::totalFor(const store::ClusterSpec& spec) const
{
    const double withHead = fixed + flavors.value(spec.head.flavor).on;
    store::ListPrice total{.running = withHead, .stopped = fixed, .currency = currency, .idle = withHead};
    for (const store::NodeGroup& group : spec.groups) {
        const OfMachine listed = flavors.value(group.flavor);
        const double on = group.pricePerHour > 0 ? group.pricePerHour : listed.on;
        const auto count = static_cast<double>(group.nodes.size());
        total.groups[group.name] = on;
        total.running += on * count;
        total.idle += on * (count - group.elastic) + listed.off * group.elastic;
    }
    return total;
}

PriceList PriceList::ofInput(const QJsonObject& input)
{
    PriceList prices{input["currency"].toString(), input["fixed"].toDouble()};
    for (const QString& name : input["flavors"].toObject().keys()) {
        const QJsonValue given = input["flavors"][name];
        prices.flavors[name] = {given["on"].toDouble(), given["off"].toDouble()};
    }
    return prices;
}

QJsonObject PriceList::asInput() const
{
    QJsonObject ofFlavors;
    for (auto it = flavors.cbegin(); it != flavors.cend(); ++it) {
        ofFlavors[it.key()] = QJsonObject{{"on", it->on}, {"off", it->off}};
    }
    return {{"currency", currency}, {"fixed", fixed}, {"flavors", ofFlavors}};
}

} // namespace hpcdeck::cloud
