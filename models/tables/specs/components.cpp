#include "services/kubernetes/components.h"
#include "models/tables/columns.h"
#include "models/tables/registry.h"
#include "services/deploy/entry_facts.h"

namespace hpcdeck::tables {
namespace {

Cell stateOfComponent(const kubernetes::Component& component)
{
    using enum kubernetes::Component::Trouble;
    switch (component.trouble) {
    case Crashing: return Cell::state("crashing", Tone::Bad);
    case Pending: return Cell::state("pending", Tone::Warning);
    case Starting: return Cell::state("starting", Tone::Busy);
    case None: break;
    }
    if (component.wanted == 0) {
        return Cell::state(component.kind == "Job" || component.kind == "Pod" ? "ended" : "off", Tone::Muted);
    }
    return component.ready < component.wanted ? Cell::state("starting", Tone::Busy)
                                              : Cell::state("ready", Tone::Good);
}

SharedTable componentsTable(const QList<kubernetes::Component>& components)
{
    using kubernetes::Component;
    const auto stateJson = [](const Component& row) { return QJsonValue(stateOfComponent(row).text); };
    auto shape = shapeOf<Component>({textField("name", "Name", &Component::name),
                                     {"state", "State", stateOfComponent, stateJson, true},
                                     countField("ready", "Ready", &Component::ready),
                                     countField("wanted", "Wanted", &Component::wanted),
                                     countField("restarts", "Restarts", &Component::restarts),
                                     textField("kind", "Kind", &Component::kind),
                                     textField("address", "Address", &Component::address),
                                     textField("message", "Message", &Component::message)});
    shape.knownValues["state"] = {"ready", "starting", "pending", "crashing", "off", "ended"};
    shape.amounts["restarts"] = {[](const Component& row) { return static_cast<double>(row.restarts); }};
    return makeTable(components, shape);
}

} // namespace

TableSpec componentsSpec()
{
    const auto fetch = [](const Options&, const jobs::Reader& reader) {
        const kubernetes::Kubectl kubectl =
            deploy::kubectlFor(reader.cluster, reader.services, reader.progress);
        return Fetched{componentsTable(kubernetes::Contents::of(kubectl).components())};
    };
    return {
        .name = "components",
        .noun = "component",
        .summary = "The components of a cluster that runs in Kubernetes, with their pods",
        .group = Group::Components,
        .needs = cluster::Ability::ListComponents,
        .filterExample = "state:crashing",
        .whenEmpty = "Its namespace runs nothing.",
        .fetch = fetch,
        .page = "log",
    };
}

} // namespace hpcdeck::tables
