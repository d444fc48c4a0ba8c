#include "models/forms/cloud_lists.h"

#include "models/forms/abandonable.h"
#include "models/tasks/background.h"
#include "services/catalog/traits.h"
#include "services/cloud/accounts.h"
#include "services/cloud/provider.h"
#include "services/core/text.h"
#include "services/deploy/cloud_order.h"

namespace hpcdeck::forms {
namespace {

// The inputs that have a list, each with what it names.
const QMap<QString, QString>& listedInputs()
{
    static const QMap<QString, QString> all{
        {"region", "region"}, {"head_flavor", "flavor"}, {"compute_flavor", "flavor"}, {"image", "image"}};
    return all;
}

// The input whose list a row takes: a group's flavor is chosen like that of the group compute.
QString listedInputOf(const FormRow& row)
{
    const QHash<QString, QString> ofGroup{{"flavor", "compute_flavor"}, {"image", "image"}};
    return row.path.size() == 3 && row.path.first() == "node_groups" ? ofGroup.value(row.path.last())
                                                                     : row.id;
}

QString valueOrDefault(const catalog::Module& module, const QJsonObject& values, const QString& input)
{
    return values[input].toString(module.requireInput(input).defaultValue.toString());
}

QString flavorNote(const cloud::Flavor& flavor)
{
    QStringList parts{flavor.sizeInWords()};
    if (flavor.price) {
        parts << deploy::moneyText(flavor.price->perHour, flavor.price->currency) + " an hour";
    }
    if (const std::optional<int> left = flavor.available) {
        parts << (*left > 0 ? "quota for " + grouped(*left) : "no quota left");
    }
    return parts.join(", ");
}

void turnIntoChoice(FormRow& row)
{
    row.kind = FormRow::Kind::Choice;
    row.verbs.removeAll(Verb::AsLines);
    if (!row.text.isEmpty() && !row.choices.contains(row.text)) {
        row.choices << row.text;
        row.notes << "not on offer";
    }
}

} // namespace

// An account may be allowed one list, and not another.
CloudLists::Lists CloudLists::readForEntry(const Place& place, vault::Vault& vault, Progress& progress)
{
    Lists lists{place};
    const auto api = cloud::openPlace(vault, place.provider, place.account, place.chosen, progress);
    for (const QString& pattern : api ? place.entry["lists"].toObject().keys() : QStringList()) {
        const QString kind = catalog::ListedInput::at(pattern, place.entry).kind;
        try {
            if (!lists.choices.contains(kind)) {
                lists.choices[kind] = api->adapter().list(kind, place.chosen);
            }
        } catch (const Error& error) {
            if (error.topic() != Error::Topic::Permission) {
                throw;
            }
            lists.failure = error.sentence();
        }
        if (place.entry["pins"][pattern].isString() && lists.choices.value(kind).size() == 1) {
            lists.freeValues[pattern] = lists.choices[kind].first().name;
        }
    }
    return lists;
}

CloudLists::Lists CloudLists::read(const Place& place, const QJsonObject& defaults, vault::Vault& vault,
                                   Progress& progress)
{
    if (!place.entry.isEmpty()) {
        return readForEntry(place, vault, progress);
    }
    Lists lists{place};
    const QJsonObject inputs{{cloud::cloudCalled(place.provider).projectInput, place.project}};
    const auto api = cloud::openAccount(vault, place.provider, place.account, progress, inputs);
    if (!api) {
        return lists;
    }
    lists.regions = api->regions();
    lists.freeValues = api->freeValuesFor(defaults);
    const auto isChosen = [&](const cloud::Region& region) { return region.name == place.region; };
    if (std::any_of(lists.regions.begin(), lists.regions.end(), isChosen)) {
        lists.flavors = api->flavors(place.region);
        lists.images = api->images(place.region);
        lists.choices = api->choices(place.region);
        const QJsonObject usual = api->defaults(place.region);
        for (const QString& input : usual.keys()) {
            if (!usual[input].isNull()) {
                lists.freeValues[input] = usual[input];
            }
        }
    }
    return lists;
}

void CloudLists::forget()
{
    *m_abandoned = true;
    m_wanted = {};
    m_lists = {};
}

void CloudLists::follow(const InputTree& tree, const QString& account, const std::optional<Cluster>& changed)
{
    const catalog::Module& module = tree.module();
    const cloud::Cloud* cloud = cloud::providerCalled(module.provider).cloud();
    const bool isOfEntry = module.entry.contains("lists");
    if (account.isEmpty() || cloud == nullptr || (!isOfEntry && !deploy::hasCloudInputs(module))) {
        forget();
        return;
    }
    Place place{module.provider, account};
    if (isOfEntry) {
        place.entry = catalog::traitsIn(module.entry);
        place.chosen = catalog::placeIn(catalog::leavesOf(tree.values()), module.entry);
    } else {
        place.project = tree.values()[cloud->projectInput];
        place.region = valueOrDefault(module, tree.values(), "region");
    }
    if (std::exchange(m_wanted, place) == place) {
        return;
    }
    *m_abandoned = true;
    m_abandoned = std::make_shared<std::atomic_bool>();

    QJsonObject defaults;
    for (const catalog::Input& input : module.inputs) {
        defaults.insert(input.name, input.defaultValue);
    }
    const auto work = [&services = m_services, changed, place, defaults, abandoned = m_abandoned] {
        Abandonable progress(abandoned);
        return read(place, defaults, changed ? services.vault(*changed) : services.vault(), progress);
    };
    const auto done = [this, abandoned = m_abandoned](const Lists& lists) {
        if (!*abandoned) {
            m_lists = lists;
            Q_EMIT arrived();
        }
    };
    const auto failed = [done, place](const Error& error) {
        done({.place = place, .failure = error.sentence()});
    };
    tasks::inBackground(this, work, done, failed);
}

QList<std::pair<QString, QString>> CloudLists::offersFor(const QString& input) const
{
    const QString kind = listedInputs().value(input);
    QList<std::pair<QString, QString>> offers;
    if (kind == "region") {
        for (const cloud::Region& region : m_lists.regions) {
            offers.emplace_back(region.name, region.location);
        }
    } else if (kind == "flavor") {
        for (const cloud::Flavor& flavor : m_lists.flavors) {
            offers.emplace_back(flavor.name, flavorNote(flavor));
        }
    } else if (kind == "image") {
        for (const QString& image : m_lists.images) {
            offers.emplace_back(image, QString());
        }
    }
    for (const cloud::Choice& choice : m_lists.choices.value(input)) {
        offers.emplace_back(choice.name, choice.note);
    }
    return offers;
}

void CloudLists::offerIn(FormRow& row, const InputTree& tree) const
{
    offerAsList(row);
    for (FormRow& cell : row.cells) {
        offerAsList(cell);
        // A cell has no room for them.
        cell.notes.clear();
    }
    if (row.kind == FormRow::Kind::Group && row.path.size() == 2 && row.path.first() == "node_groups") {
        row.help = noteOnGroup(row.path.last(), tree);
    }
}

QString CloudLists::noteOnGroup(const QString& name, const InputTree& tree) const
{
    if (m_lists.flavors.isEmpty()) {
        return {};
    }
    const QJsonValue group = tree.values()["node_groups"][name];
    const QString chosen =
        group["flavor"].toString(valueOrDefault(tree.module(), tree.values(), "compute_flavor"));
    const auto flavor = std::ranges::find(m_lists.flavors, chosen, &cloud::Flavor::name);
    return flavor == m_lists.flavors.end() ? m_wanted.region + " has no such flavor."
                                           : "Each " + chosen + ": " + flavorNote(*flavor);
}

void CloudLists::offerListOfEntry(FormRow& row) const
{
    const QString kind = catalog::ListedInput::at(row.id, m_wanted.entry).kind;
    if (kind.isEmpty() || row.kind != FormRow::Kind::Text) {
        return;
    }
    for (const cloud::Choice& choice : m_lists.choices.value(kind)) {
        row.choices << choice.name;
        row.notes << choice.note;
    }
    if (!row.choices.isEmpty()) {
        turnIntoChoice(row);
    } else if (!m_lists.failure.isEmpty()) {
        row.help += " The cloud's list could not be read. " + m_lists.failure;
    }
}

void CloudLists::offerAsList(FormRow& row) const
{
    if (!m_wanted.entry.isEmpty()) {
        offerListOfEntry(row);
        return;
    }
    const bool isListed =
        listedInputs().contains(listedInputOf(row)) || !m_lists.choices.value(row.id).isEmpty();
    if (!isListed || row.kind != FormRow::Kind::Text) {
        return;
    }
    for (const auto& [name, note] : offersFor(listedInputOf(row))) {
        row.choices << name;
        row.notes << note;
    }
    if (row.choices.isEmpty()) {
        if (!m_lists.failure.isEmpty()) {
            row.help += row.id == "region" ? " The cloud's lists could not be read. " + m_lists.failure
                                           : " The cloud's list could not be read.";
        } else if (!m_lists.regions.isEmpty()) {
            row.help += " Choose a region to get a list.";
        }
        return;
    }
    turnIntoChoice(row);
}

QList<catalog::Problem> CloudLists::faultsOf(const InputTree& tree,
                                             const std::optional<QJsonObject>& kept) const
{
    QList<catalog::Problem> faults;
    if (m_lists.regions.isEmpty() || m_lists.place != m_wanted) {
        return faults;
    }
    for (const QString& input : listedInputs().keys()) {
        QStringList names;
        for (const auto& offer : offersFor(input)) {
            names << offer.first;
        }
        const QString value = valueOrDefault(tree.module(), tree.values(), input);
        const bool isKept = kept && valueOrDefault(tree.module(), *kept, input) == value;
        if (names.isEmpty() || value.isEmpty() || names.contains(value) || isKept) {
            continue;
        }
        const QString owner = input == "region" ? "The project" : m_wanted.region;
        const QString message = owner + " has no " + listedInputs()[input] + " \"" + value.left(40) + "\". " +
                                didYouMean(value, names) + "Choose one from the list.";
        faults << catalog::Problem{input, message, {input}};
    }
    return faults;
}

QJsonObject CloudLists::valuesImpliedBy(const QString& input, const QString& text) const
{
    if (input != "compute_flavor") {
        return {};
    }
    for (const cloud::Flavor& flavor : m_lists.flavors) {
        if (flavor.name == text) {
            return {{"compute_cpus", flavor.vcpus}};
        }
    }
    return {};
}

QJsonObject CloudLists::proposalsFor(const InputTree& tree) const
{
    QJsonObject proposals = m_lists.freeValues;
    for (const QString& input : tree.values().keys()) {
        proposals.remove(input);
    }
    return proposals;
}

} // namespace hpcdeck::forms
