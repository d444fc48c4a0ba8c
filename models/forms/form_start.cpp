#include "models/forms/form_start.h"

#include "models/tasks/background.h"
#include "services/cloud/provider.h"
#include "services/core/log.h"
#include "services/deploy/deployment_folder.h"

namespace hpcdeck::forms {
namespace {

constexpr auto lastOfferSetting = "last_draft";

catalog::Module moduleOffered(const QString& offer, Progress& progress)
{
    if (catalog::hpcProviders().contains(offer)) {
        return catalog::module("hpc", offer);
    }
    return catalog::module(offer, {}, progress);
}

QString lastOffer(const store::Store& store)
{
    const QString last = store.setting(lastOfferSetting).toString();
    return deploy::loadDraft(store, last).id.isEmpty() ? catalog::providerWithoutCloud() : last;
}

bool isOneClustersOwn(const catalog::Module& module, const catalog::Input& input)
{
    if (input.hidden || input.defaultValue == "{NAME}") {
        return true;
    }
    if (module.hasGeneratedRoot()) {
        return false;
    }
    const cloud::Cloud* cloud = cloud::providerCalled(module.provider).cloud();
    return input.name == "requester_unique_id" ||
           (cloud != nullptr && cloud->uniqueInputs.contains(input.name));
}

// The form may be gone when it fails. Its next check tells of a store that cannot be used, and of a reference
// that leads nowhere.
void writeInOrder(const std::function<void()>& write)
{
    tasks::serialPool()->start([write] {
        try {
            write();
        } catch (const Error& error) {
            qCWarning(logs::tasks) << "Part of your draft could not be saved." << error.cause();
        }
    });
}

} // namespace

FormStart resumeDraft(Services& services, const QString& offer, Progress& progress)
{
    tasks::serialPool()->waitForDone();
    const QString key = offer.isEmpty() ? lastOffer(services.store) : offer;
    FormStart start{moduleOffered(key, progress), key, deploy::loadDraft(services.store, key)};
    if (!start.draft.values.isEmpty() || !start.draft.texts.isEmpty()) {
        start.news = "This is your draft, as you left it.";
    }
    return start;
}

FormStart discardDraftOf(Services& services, const QString& offer, Progress& progress)
{
    tasks::serialPool()->waitForDone();
    deploy::discardDraft(services, offer);
    return {moduleOffered(offer, progress), offer};
}

FormStart startWithModule(const QString& source, Progress& progress)
{
    const catalog::Source parsed = catalog::Source::parse(source);
    QStringList taken;
    for (const catalog::CatalogItem& offer : catalog::items()) {
        taken << offer.key() << offer.module;
    }
    QString name = parsed.name();
    for (int number = 2; taken.contains(name); ++number) {
        name = parsed.name() + '-' + QString::number(number);
    }
    return {.module = catalog::add(name, parsed, false, progress),
            .offer = name,
            .news = "It is in the catalog now, as " + name + '.'};
}

FormStart startLikeCluster(Services& services, const QString& name, Progress& progress)
{
    tasks::serialPool()->waitForDone();
    const Cluster other = services.store.cluster(name);
    const deploy::DeploymentFolder folder(other.deployment);
    const QString key = other.deployment.module == "hpc" ? other.provider : other.deployment.module;
    const catalog::Module module = moduleOffered(key, progress);

    deploy::Draft draft{.id = deploy::loadDraft(services.store, key).id,
                        .account = other.deployment.account,
                        .notSecret = folder.module().notSecret};
    const QJsonObject values = folder.values();
    for (const catalog::Input& input : module.inputs) {
        if (!isOneClustersOwn(module, input)) {
            draft.values.insert(input.name, values[input.name]);
        }
    }
    return {module, key, draft};
}

FormStart startOnCluster(Services& services, const QString& name)
{
    const Cluster own = services.store.cluster(name);
    const deploy::DeploymentFolder folder(own.deployment);
    return {.module = folder.module(),
            .draft = {.id = own.deployment.id, .account = own.deployment.account, .values = folder.values()},
            .changed = own};
}

void keepDraft(Services& services, const QString& offer, const deploy::Draft& draft)
{
    writeInOrder([&services, offer, draft] {
        deploy::saveDraft(services.store, offer, draft);
        services.store.setSetting(lastOfferSetting,
                                  draft.values.isEmpty() ? QJsonValue(QJsonValue::Undefined) : offer);
    });
}

void keepDraftsSecrets(Services& services, const std::shared_ptr<TypedSecrets>& secrets)
{
    if (!secrets->isWritten()) {
        writeInOrder([&services, secrets] { secrets->write(services.vault()); });
    }
}

} // namespace hpcdeck::forms
