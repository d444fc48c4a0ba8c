#include "models/forms/cluster_form.h"

#include "models/actions/start_task.h"
#include "models/forms/abandonable.h"
#include "models/forms/form_requests.h"
#include "models/forms/review_without_account.h"
#include "models/tasks/background.h"
#include "services/catalog/values.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/deploy/script.h"
#include "services/deploy/secret_inputs.h"
#include "services/local/machine.h"
#include <QRegularExpression>

#include <QUuid>

namespace hpcdeck::forms {

namespace {

// It reads the store.
vault::Vault& vaultFor(Services& services, const std::optional<Cluster>& changed)
{
    return changed ? services.vault(*changed) : services.vault();
}

} // namespace

namespace {

// There the form proposes nodes that run only while jobs need them.
bool canBeElasticInCloud(const catalog::Module& module)
{
    return module.name == "hpc" && module.input("compute_always_on") != nullptr &&
           !local::runsNodesOf(module);
}

} // namespace

ClusterForm::ClusterForm(Services& services, QObject* parent)
    : QObject(parent), m_services(services), m_cloud(services)
{
    m_pause.setSingleShot(true);
    m_pause.setInterval(150);
    m_pause.callOnTimeout(this, &ClusterForm::check);
    m_ticker.callOnTimeout(this, [this] {
        if (m_loaded || !m_checking) {
            m_ticker.stop();
            return;
        }
        Q_EMIT changed();
    });
    connect(&m_cloud, &CloudLists::arrived, this, &ClusterForm::takeCloudLists);
}

ClusterForm::~ClusterForm()
{
    *m_abandoned = true;
    leave();
}

// What was typed since the last check is neither in the draft nor in Vault yet.
void ClusterForm::leave()
{
    saveDraft();
    if (m_loaded && !m_changing) {
        keepDraftsSecrets(m_services, m_secrets);
    }
    m_loaded = false;
}

void ClusterForm::startNew(const QString& offer)
{
    leave();
    m_basics = {};
    m_changing = false;
    choose(offer);
}

void ClusterForm::choose(const QString& offer)
{
    leave();
    m_offer = offer;
    load([&services = m_services, offer](Progress& progress) {
        return resumeDraft(services, offer, progress);
    });
}

void ClusterForm::addModule(const QString& source)
{
    leave();
    load([source](Progress& progress) { return startWithModule(source, progress); });
}

void ClusterForm::startFrom(const QString& cluster)
{
    leave();
    m_basics = {};
    m_changing = false;
    load([&services = m_services, cluster](Progress& progress) {
        return startLikeCluster(services, cluster, progress);
    });
}

void ClusterForm::startChange(const QString& cluster)
{
    leave();
    m_basics = {.name = cluster};
    m_changing = true;
    load([&services = m_services, cluster](Progress&) { return startOnCluster(services, cluster); });
}

void ClusterForm::startOver()
{
    // Secrets on their way to Vault are removed only once they, and the draft that tells of them, have
    // arrived.
    leave();
    load([&services = m_services, offer = m_offer](Progress& progress) {
        return discardDraftOf(services, offer, progress);
    });
}

void ClusterForm::load(const std::function<FormStart(Progress&)>& read)
{
    *m_abandoned = true;
    m_abandoned = std::make_shared<std::atomic_bool>();
    m_checking = true;
    m_problems.clear();
    m_faults.clear();
    m_news.clear();
    m_cloud.forget();
    ++m_edits;
    Q_EMIT rebuilt();
    Q_EMIT changed();

    if (m_offers.isEmpty()) {
        tasks::inBackground(this, catalog::items, [this](const QList<catalog::CatalogItem>& offers) {
            m_offers = offers;
            Q_EMIT rebuilt();
        });
    }
    m_loading = std::make_shared<LoadingStep>();
    // The step is drawn with its age, while nothing else changes.
    m_ticker.start(std::chrono::seconds(1));
    const auto work = [read, abandoned = m_abandoned, loading = m_loading] {
        Abandonable progress(abandoned, loading);
        // First, as it may add an offer.
        const FormStart start = read(progress);
        return std::pair(start, catalog::items());
    };
    const auto done =
        [this, abandoned = m_abandoned](const std::pair<FormStart, QList<catalog::CatalogItem>>& result) {
            if (!*abandoned) {
                m_offers = result.second;
                take(result.first);
            }
        };
    const auto failed = [this, abandoned = m_abandoned](const Error& error) {
        if (!*abandoned) {
            fail(m_changing ? "" : "offer", error);
        }
    };
    tasks::inBackground(this, work, done, failed);
}

void ClusterForm::take(const FormStart& start)
{
    const deploy::Draft& draft = start.draft;
    catalog::Module module = start.module;
    module.notSecret << draft.notSecret;
    module.notSecret.removeDuplicates();
    // The module may have been replaced since the draft was kept.
    m_original = draft.values;
    for (const QString& name : draft.values.keys()) {
        if (module.input(name) == nullptr) {
            m_original.remove(name);
        }
    }
    const QString owner = draft.id.isEmpty() ? QUuid::createUuid().toString(QUuid::WithoutBraces) : draft.id;
    m_secrets = std::make_shared<TypedSecrets>(owner);
    m_offer = start.offer;
    m_changed = start.changed;
    m_news = start.news;
    const QString name = m_basics.name.isEmpty() ? draft.name : m_basics.name;
    m_basics = {name, module.provider, module.name, draft.script, draft.account};
    m_tree = InputTree(module, m_original);
    m_tree.restoreTexts(draft.texts);
    if (!m_changing && draft.values.isEmpty() && draft.script.isEmpty() && canBeElasticInCloud(module)) {
        m_tree.take({{"compute_always_on", 0}});
    }
    m_prerequisitesMet = false;
    m_loaded = true;
    setScript(draft.script);
    Q_EMIT rebuilt();
    reloadAccounts();
}

void ClusterForm::tell(const QString& news)
{
    m_news = news;
    Q_EMIT changed();
}

void ClusterForm::fail(const QString& field, const Error& error)
{
    m_problems[field] = error.sentence();
    m_checking = false;
    Q_EMIT changed();
}

QStringList ClusterForm::clouds() const
{
    const catalog::Module& module = m_tree.module();
    if (!m_loaded) {
        return {};
    }
    if (module.hasGeneratedRoot()) {
        return module.clouds(m_tree.values());
    }
    const bool needsNoAccount = local::isLocal(module.provider);
    return needsNoAccount ? QStringList() : QStringList(module.provider);
}

QStringList ClusterForm::accounts() const
{
    const QStringList needed =
        m_loaded && m_tree.module().hasGeneratedRoot() ? m_tree.module().clouds() : clouds();
    QStringList names;
    for (const cloud::Account& account : m_accounts) {
        if (needed.contains(account.provider)) {
            names << account.name;
        }
    }
    const QStringList all = names;
    names.removeIf([&](const QString& name) { return all.count(name) < needed.size(); });
    names.removeDuplicates();
    return names;
}

void ClusterForm::reloadAccounts()
{
    if (m_changing || clouds().isEmpty()) {
        return;
    }
    const auto done = [this, abandoned = m_abandoned](const QList<cloud::Account>& all) {
        if (!*abandoned) {
            m_accounts = all;
            setAccount(accounts().contains(m_basics.account) ? m_basics.account : accounts().value(0));
            Q_EMIT rebuilt();
        }
    };
    tasks::inBackground(
        this, [&services = m_services] { return cloud::listAccounts(services.vault()); }, done,
        [this](const Error& error) { fail("account", error); });
}

void ClusterForm::takeNewAccount(const QString& account)
{
    m_basics.account = account;
    m_cloud.forget();
    reloadAccounts();
}

void ClusterForm::setName(const QString& name)
{
    m_basics.name = name.trimmed();
    edited();
}

void ClusterForm::setAccount(const QString& account)
{
    m_basics.account = account;
    m_problems.remove("account");
    edited();
}

void ClusterForm::setScript(const QString& path)
{
    m_basics.script = path.trimmed();
    m_tree.showOnly(m_basics.script.isEmpty() ? QStringList() : QStringList("requester_unique_id"));
    edited();
}

QList<FormRow> ClusterForm::rows(bool tables) const
{
    QList<FormRow> all = m_loaded ? m_tree.rows(tables) : QList<FormRow>();
    for (FormRow& row : all) {
        m_cloud.offerIn(row, m_tree);
        if (row.id == "name_prefix" && !proposedPrefix().isEmpty()) {
            row.placeholder = proposedPrefix();
        }
    }
    return all;
}

QString ClusterForm::proposedPrefix() const
{
    static const QRegularExpression hostName("[a-z]([a-z0-9-]{0,30}[a-z0-9])?");
    const bool takesOne = !m_changing && takesScript() && m_basics.script.isEmpty() &&
                          m_tree.module().input("name_prefix") != nullptr;
    return takesOne ? hostName.match(m_basics.name.toLower().replace('_', '-')).captured() : QString();
}

InputTree ClusterForm::treeWithProposals() const
{
    InputTree tree = m_tree;
    if (!proposedPrefix().isEmpty() && !tree.values().contains("name_prefix")) {
        tree.take({{"name_prefix", proposedPrefix()}});
    }
    return tree;
}

void ClusterForm::takeCloudLists()
{
    if (!m_loaded) {
        return;
    }
    if (const QJsonObject proposals = m_cloud.proposalsFor(m_tree); !m_changing && !proposals.isEmpty()) {
        m_tree.take(proposals);
        m_news = "Filled in to suit the project: " + proposals.keys().join(", ") + '.';
    }
    edited();
}

void ClusterForm::setText(const FormRow& row, const QString& text)
{
    m_tree.setText(row, text);
    // In a running cluster, more than was asked for could replace nodes.
    if (const QJsonObject implied = m_cloud.valuesImpliedBy(row.id, text);
        !m_changing && !implied.isEmpty()) {
        m_tree.take(implied);
    }
    edited();
}

void ClusterForm::setSecret(const FormRow& row, Secret typed)
{
    if (typed.isEmpty() || (typed.reveal().startsWith("vault:") &&
                            catalog::isReference(QString::fromUtf8(typed.reveal()).trimmed()))) {
        setText(row, QString::fromUtf8(typed.reveal()).trimmed());
        return;
    }
    const QString before = catalog::valueAt(m_tree.values(), row.path).toString();
    m_tree.setValue(row.path, m_secrets->take(std::move(typed), before));
    edited();
}

void ClusterForm::readSecret(const FormRow& row, const QString& file)
{
    const auto read = [file] { return std::make_shared<Secret>(readFile(file, 100'000)); };
    const auto done = [this, row, abandoned = m_abandoned](const std::shared_ptr<Secret>& secret) {
        if (!*abandoned) {
            setSecret(row, std::move(*secret));
        }
    };
    tasks::inBackground(this, read, done, [this](const Error& error) { fail("", error); });
}

QString ClusterForm::add(const FormRow& row, const QString& key)
{
    try {
        QString id = m_tree.add(row, key);
        if (row.path == catalog::Path{"node_groups"} && canBeElasticInCloud(m_tree.module())) {
            m_tree.setValue(row.path + catalog::Path{key.trimmed(), "always_on"}, 0);
        }
        edited();
        return id;
    } catch (const Error& error) {
        m_problems[row.id] = error.summary();
        Q_EMIT changed();
        return {};
    }
}

void ClusterForm::apply(const FormRow& row, Verb verb)
{
    const QJsonValue before = catalog::valueAt(m_tree.values(), row.path);
    m_tree.apply(row, verb);
    // What was typed in the open is a secret from now on.
    const bool wasInClear = !isAbsent(before) && before != "" && catalog::referencesIn(before).isEmpty();
    if (verb == Verb::MarkSecret && wasInClear) {
        setSecret(row, Secret(plainJson(before)));
    } else if (verb == Verb::Stash) {
        stashSecretsOf(row.path.first());
    }
    edited();
}

void ClusterForm::stashSecretsOf(const QString& input)
{
    const auto stash = [this](const catalog::Place&, const QJsonValue& leaf) -> QJsonValue {
        return catalog::isReference(leaf) ? leaf : m_secrets->take(Secret(plainJson(leaf)));
    };
    const QJsonObject values{{input, m_tree.values()[input]}};
    m_tree.take(catalog::replaceSecrets(m_tree.module(), values, stash));
}

void ClusterForm::toggle(const FormRow& row)
{
    m_tree.toggle(row);
    Q_EMIT changed();
}

void ClusterForm::setSearch(const QString& words)
{
    m_tree.setSearch(words);
    Q_EMIT changed();
}

void ClusterForm::applyPreset(const QString& name)
{
    const QJsonObject preset = m_tree.module().presets[name].toObject();
    m_tree.take(preset);
    m_news = "The preset " + name + " has set " + preset.keys().join(", ") + '.';
    edited();
}

void ClusterForm::importValues(const QString& path)
{
    const auto read = [&services = m_services, changed = m_changed, module = m_tree.module(),
                       owner = m_secrets->owner(), path] {
        Warnings warnings;
        const QJsonObject values = catalog::gatherValues(module, {path}, {}, warnings);
        return std::pair(deploy::keepSecrets(module, values, owner, vaultFor(services, changed)),
                         warnings.texts);
    };
    const auto done = [this, path,
                       abandoned = m_abandoned](const std::pair<QJsonObject, QStringList>& imported) {
        if (!*abandoned) {
            m_tree.take(imported.first);
            m_news = (QStringList("Imported " + path + '.') + imported.second).join(' ');
            edited();
        }
    };
    tasks::inBackground(this, read, done, [this](const Error& error) { tell(error.sentence()); });
}

void ClusterForm::exportValues(const QString& path)
{
    const QByteArray text = catalog::valuesFileOf(m_tree.module(), m_tree.values(), path.endsWith(".json"));
    const auto write = [path, text] {
        writeFile(path, text);
        return "Exported to " + path + ". It holds references, and no secret.";
    };
    const auto done = [this](const QString& news) { tell(news); };
    tasks::inBackground(this, write, done, [this](const Error& error) { tell(error.sentence()); });
}

QString ClusterForm::script() const
{
    if (!takesScript()) {
        return {};
    }
    return deploy::scriptFor(m_tree.module(),
                             catalog::withoutSecrets(m_tree.module(), treeWithProposals().values()));
}

QHash<QString, QString> ClusterForm::problemsByRow(const QList<FormRow>& rows) const
{
    QHash<QString, QString> problems = m_tree.problemsByRow(rows);
    for (const FormRow& row : rows) {
        if (row.kind == FormRow::Kind::Add && m_problems.contains(row.id)) {
            problems[row.id] = m_problems[row.id];
        }
    }
    return problems;
}

bool ClusterForm::showProblem(const Error& error)
{
    const bool inBasics = !m_changing && QStringList{"name", "account", "script"}.contains(error.field());
    const catalog::Input* input = inBasics ? nullptr : m_tree.module().input(error.field());
    if (input != nullptr && !input->hidden) {
        m_faults = {{input->name, error.sentence(), {input->name}}};
        m_tree.setProblems(m_faults);
        Q_EMIT changed();
    } else if (inBasics) {
        fail(error.field(), error);
    } else {
        // The cause may lie outside the form, so it can be submitted again as it is.
        m_problems["failure"] = error.sentence();
        Q_EMIT changed();
    }
    return inBasics;
}

QString ClusterForm::note() const
{
    return m_loaded ? (m_news + ' ' + m_tree.module().entry["note"].toString()).trimmed() : QString();
}

QString ClusterForm::obstacle() const
{
    QStringList missing;
    QStringList wrong;
    for (const catalog::Problem& fault : m_faults) {
        const catalog::Input& input = m_tree.module().requireInput(fault.input);
        const QString name = input.page.isEmpty() ? input.name : input.label;
        if (fault.missing) {
            missing << name;
        } else {
            wrong << name;
        }
    }
    if (!wrong.isEmpty()) {
        return "To correct: " + wrong.join(", ");
    }
    return missing.isEmpty() ? QString() : "Still needed: " + missing.join(", ");
}

bool ClusterForm::areBasicsSound() const
{
    const QStringList basics{"", "name", "offer", "account", "script"};
    return !m_checking && m_loaded &&
           std::none_of(basics.begin(), basics.end(),
                        [this](const QString& field) { return m_problems.contains(field); });
}

void ClusterForm::edited()
{
    ++m_edits;
    if (m_loaded) {
        m_checking = true;
        m_draftIsBehind = true;
    }
    m_pause.start();
    Q_EMIT changed();
}

void ClusterForm::saveDraft()
{
    if (!std::exchange(m_draftIsBehind, false) || m_changing) {
        return;
    }
    const catalog::Module& module = m_tree.module();
    keepDraft(m_services, m_offer,
              {.id = m_secrets->owner(),
               .name = m_basics.name,
               .account = m_basics.account,
               .script = m_basics.script,
               .values = catalog::withoutSecrets(module, m_tree.values()),
               .texts = m_tree.keptTexts(),
               .notSecret = module.notSecret});
}

// One at a time: what is typed meanwhile is checked afterwards.
void ClusterForm::check()
{
    if (!m_loaded || std::exchange(m_checkRuns, true)) {
        return;
    }
    const bool asksForCloudInputs = m_basics.script.isEmpty() && !clouds().isEmpty();
    m_cloud.follow(m_tree, asksForCloudInputs ? m_basics.account : QString(), m_changed);

    const FilledForm form{m_tree, m_basics, m_changing, m_prerequisitesMet};
    const auto work = [&services = m_services, changed = m_changed, secrets = m_secrets, form] {
        vault::Vault& vault = vaultFor(services, changed);
        secrets->write(vault);
        return checkForm(form, services, vault);
    };
    const auto settle = [this, editsBefore = m_edits](const std::function<void()>& show) {
        m_checkRuns = false;
        if (m_edits == editsBefore) {
            show();
        } else {
            check();
        }
    };
    const auto done = [this, settle](const FormCheck& result) { settle([&] { finishCheck(result); }); };
    const auto failed = [this, settle](const Error& error) { settle([&] { fail("", error); }); };
    tasks::inBackground(this, work, done, failed);
}

void ClusterForm::finishCheck(const FormCheck& result)
{
    for (const auto& [typed, value] : result.read) {
        m_tree.setRead(typed, value);
    }
    m_prerequisitesMet = !result.problems.contains("offer");
    m_problems = result.problems;
    m_faults = result.faults;
    const auto kept = m_changing ? std::optional(m_original) : std::nullopt;
    for (const catalog::Problem& fault : m_cloud.faultsOf(m_tree, kept)) {
        m_faults.removeIf([&](const catalog::Problem& other) { return other.input == fault.input; });
        m_faults << fault;
    }
    m_tree.setProblems(m_faults);
    m_checking = false;
    saveDraft();
    Q_EMIT changed();
}

tasks::Task* ClusterForm::submit(fleet::Fleet& fleet)
{
    m_problems.remove("failure");
    if (m_changing) {
        m_secrets->freeze();
        return actions::change(fleet, changeRequest(m_basics.name, m_tree, m_original));
    }
    if (lacksAccount()) {
        return reviewWithoutAccount(fleet, m_basics.name, treeWithProposals(), clouds());
    }
    return actions::create(fleet, createRequest(m_basics, treeWithProposals()), m_offer);
}

} // namespace hpcdeck::forms
