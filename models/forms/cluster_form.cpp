#include "models/forms/cluster_form.h"

#include "models/live/background.h"
#include "models/live/errands.h"
#include "services/catalog/values.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/workflows/deployment_folder.h"
#include "services/workflows/drafts.h"
#include "services/workflows/script.h"
#include "services/workflows/secret_inputs.h"

#include <QUuid>

namespace hpcdeck {

struct ClusterForm::Loaded {
    Module module;
    QString offer;
    Draft draft;
    std::optional<Cluster> changed;
    QString news;
};

namespace {

constexpr auto lastOfferSetting = "last_draft";

// Ends a fetch that nobody waits for any more.
class Abandonable : public Progress {
public:
    explicit Abandonable(std::shared_ptr<std::atomic_bool> abandoned) : m_abandoned(std::move(abandoned)) {}
    bool cancelled() const override { return *m_abandoned; }

private:
    std::shared_ptr<std::atomic_bool> m_abandoned;
};

Module moduleOffered(const QString& offer, Progress& progress)
{
    return catalog::hpcProviders().contains(offer) ? catalog::module("hpc", offer) : catalog::module(offer, {}, progress);
}

} // namespace

ClusterForm::ClusterForm(Services& with, QObject* parent) : QObject(parent), m_with(with)
{
    m_pause.setSingleShot(true);
    m_pause.setInterval(150);
    m_pause.callOnTimeout(this, &ClusterForm::check);
}

ClusterForm::~ClusterForm()
{
    *m_abandoned = true;
    leave();
    orderlyPool()->waitForDone();
}

// What was typed since the last check is not in the draft yet.
void ClusterForm::leave()
{
    if (m_checking) {
        saveDraft();
    }
    m_loaded = false;
}

void ClusterForm::reset(const QString& name, bool changing)
{
    leave();
    m_basics = {.name = name};
    m_changing = changing;
}

Vault& ClusterForm::vault() const
{
    return m_changed ? m_with.vault(*m_changed) : m_with.vault();
}

void ClusterForm::startNew(const QString& offer)
{
    reset({}, false);
    choose(offer);
}

void ClusterForm::choose(const QString& offer)
{
    leave();
    m_offer = offer;
    load([&with = m_with, offer](Progress& progress) {
        orderlyPool()->waitForDone();
        const QString last = with.store.setting(lastOfferSetting).toString();
        const QString key = !offer.isEmpty() ? offer : loadDraft(with.store, last).id.isEmpty() ? "local" : last;
        const Draft draft = loadDraft(with.store, key);
        const bool isFilled = !draft.values.isEmpty() || !draft.texts.isEmpty();
        return Loaded{moduleOffered(key, progress), key, draft, {}, isFilled ? "This is your draft, as you left it." : ""};
    });
}

void ClusterForm::addModule(const QString& text)
{
    leave();
    load([text](Progress& progress) {
        const Source source = Source::parse(text);
        const QList<Offer> offers = catalog::offers();
        QString name = source.name();
        const auto isTaken = [&](const Offer& offer) { return offer.key() == name || offer.module == name; };
        for (int number = 2; std::any_of(offers.begin(), offers.end(), isTaken); ++number) {
            name = source.name() + '-' + QString::number(number);
        }
        return Loaded{catalog::add(name, source, false, progress), name, {}, {}, "It is in the catalog now, as " + name + '.'};
    });
}

void ClusterForm::startFrom(const QString& cluster)
{
    reset({}, false);
    load([&with = m_with, cluster](Progress& progress) {
        const Cluster other = with.store.cluster(cluster);
        const QString key = other.deployment.module == "hpc" ? other.provider : other.deployment.module;
        const DeploymentFolder folder(other.deployment);
        Loaded loaded{moduleOffered(key, progress), key, {.id = loadDraft(with.store, key).id, .account = other.deployment.account}};
        loaded.draft.notSecret = folder.module().notSecret;
        const QJsonObject values = folder.values();
        const QStringList own = loaded.module.isWired() ? QStringList() : QStringList{"requester_unique_id", "vlan_id", "project_id"};
        for (const Input& input : std::as_const(loaded.module.inputs)) {
            const bool isItsOwn = input.hidden || own.contains(input.name) || input.defaultValue == "{NAME}";
            loaded.draft.values.insert(input.name, isItsOwn ? QJsonValue::Undefined : values[input.name]);
        }
        return loaded;
    });
}

void ClusterForm::startChange(const QString& cluster)
{
    reset(cluster, true);
    load([&with = m_with, cluster](Progress&) {
        const Cluster own = with.store.cluster(cluster);
        const DeploymentFolder folder(own.deployment);
        return Loaded{folder.module(), {}, {.id = own.deployment.id, .account = own.deployment.account, .values = folder.values()}, own};
    });
}

void ClusterForm::startOver()
{
    m_loaded = false;
    load([&with = m_with, key = m_offer](Progress& progress) {
        orderlyPool()->waitForDone();
        discardDraft(with, key);
        return Loaded{moduleOffered(key, progress), key};
    });
}

void ClusterForm::load(const std::function<Loaded(Progress&)>& read)
{
    *std::exchange(m_abandoned, std::make_shared<std::atomic_bool>()) = true;
    m_loaded = false;
    m_checking = true;
    m_problems.clear();
    m_faults.clear();
    m_news.clear();
    ++m_edits;
    Q_EMIT rebuilt();
    Q_EMIT changed();

    const auto offer = [this](const QList<Offer>& offers) {
        m_offers = offers;
        Q_EMIT rebuilt();
    };
    const auto work = [read, abandoned = m_abandoned] {
        Abandonable progress(abandoned);
        return std::pair(read(progress), catalog::offers());
    };
    const auto done = [this, turn = m_abandoned](const std::pair<Loaded, QList<Offer>>& result) {
        if (!*turn) {
            m_offers = result.second;
            take(result.first);
        }
    };
    if (m_offers.isEmpty()) {
        inBackground(this, catalog::offers, offer);
    }
    inBackground(this, work, done,
                 [this, turn = m_abandoned](const Error& error) { *turn ? void() : fail(m_changing ? "" : "offer", error); });
}

void ClusterForm::take(const Loaded& loaded)
{
    const Draft& draft = loaded.draft;
    Module module = loaded.module;
    module.notSecret << draft.notSecret;
    module.notSecret.removeDuplicates();
    // The module may have been replaced since the draft was kept.
    m_original = draft.values;
    for (const QString& name : draft.values.keys()) {
        m_original.insert(name, module.input(name) == nullptr ? QJsonValue::Undefined : draft.values[name]);
    }
    m_offer = loaded.offer;
    m_changed = loaded.changed;
    m_owner = draft.id.isEmpty() ? QUuid::createUuid().toString(QUuid::WithoutBraces) : draft.id;
    m_news = loaded.news;
    m_basics = {m_basics.name.isEmpty() ? draft.name : m_basics.name, module.provider, module.name, draft.script, draft.account};
    m_tree = InputTree(module, m_original);
    m_tree.restoreTexts(draft.texts);
    m_ownReferences.clear();
    m_loaded = true;
    setScript(draft.script);
    Q_EMIT rebuilt();
    reloadAccounts();
}

void ClusterForm::fail(const QString& field, const Error& error)
{
    m_problems[field] = error.sentence();
    m_checking = false;
    Q_EMIT changed();
}

QStringList ClusterForm::clouds() const
{
    const Module& module = m_tree.module();
    return !m_loaded                    ? QStringList()
           : module.isWired()           ? module.clouds(m_tree.values())
           : module.provider == "local" ? QStringList()
                                        : QStringList(module.provider);
}

QStringList ClusterForm::accounts() const
{
    const QStringList needed = m_loaded && m_tree.module().isWired() ? m_tree.module().clouds() : clouds();
    QStringList names;
    for (const Account& account : m_accounts) {
        names << (needed.contains(account.provider) ? QStringList(account.name) : QStringList());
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
    const auto done = [this, turn = m_abandoned](const QList<Account>& all) {
        if (!*turn) {
            m_accounts = all;
            setAccount(accounts().contains(m_basics.account) ? m_basics.account : accounts().value(0));
            Q_EMIT rebuilt();
        }
    };
    inBackground(
        this, [&with = m_with] { return listAccounts(with.vault()); }, done, [this](const Error& error) { fail("account", error); });
}

void ClusterForm::setName(const QString& name)
{
    m_basics.name = name.trimmed();
    edited();
}

void ClusterForm::setAccount(const QString& account)
{
    m_basics.account = account;
    edited();
}

void ClusterForm::setScript(const QString& path)
{
    m_basics.script = path.trimmed();
    m_tree.showOnly(m_basics.script.isEmpty() ? QStringList() : QStringList("requester_unique_id"));
    edited();
}

void ClusterForm::setText(const FormRow& row, const QString& text)
{
    m_tree.setText(row, text);
    edited();
}

void ClusterForm::setSecret(const FormRow& row, Secret typed)
{
    if (typed.isEmpty() || (typed.reveal().startsWith("vault:") && isReference(QString::fromUtf8(typed.reveal()).trimmed()))) {
        setText(row, QString::fromUtf8(typed.reveal()).trimmed());
        return;
    }
    // Each keystroke goes to one entry, but never to one that a cluster or another field relies on.
    const QString before = valueAt(m_tree.values(), row.path).toString();
    const QString reference = m_ownReferences.contains(before) ? before : newReference(m_owner);
    m_ownReferences << reference;
    m_unwritten[reference] = std::make_shared<Secret>(std::move(typed));
    m_tree.setValue(row.path, reference);
    edited();
}

void ClusterForm::readSecret(const FormRow& row, const QString& file)
{
    inBackground(
        this, [file] { return std::make_shared<Secret>(readFile(file, 100'000)); },
        [this, row, turn = m_abandoned](const std::shared_ptr<Secret>& read) { *turn ? void() : setSecret(row, std::move(*read)); },
        [this](const Error& error) { fail("", error); });
}

QString ClusterForm::add(const FormRow& row, const QString& key)
{
    try {
        QString id = m_tree.add(row, key);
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
    const QJsonValue before = valueAt(m_tree.values(), row.path);
    m_tree.apply(row, verb);
    // What was typed in the open is a secret from now on.
    if (verb == Verb::MarkSecret && !plainJson(before).isEmpty() && !before.isNull() && !before.isUndefined() &&
        referencesIn(before).isEmpty()) {
        setSecret(row, Secret(plainJson(before)));
    } else if (verb == Verb::Stash) {
        keepSecretsOf([values = QJsonObject{{row.path.first(), m_tree.values()[row.path.first()]}}] { return values; }, {});
    }
    edited();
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
    const QJsonObject preset = m_tree.module().entry["presets"][name].toObject();
    m_tree.take(preset);
    m_news = "The preset " + name + " has set " + preset.keys().join(", ") + '.';
    edited();
}

void ClusterForm::keepSecretsOf(const std::function<QJsonObject()>& read, const QString& news)
{
    const auto work = [read, module = m_tree.module(), owner = m_owner, &vault = vault()] {
        return keepSecrets(module, read(), owner, vault);
    };
    const auto done = [this, news, turn = m_abandoned](const QJsonObject& values) {
        if (!*turn) {
            m_tree.take(values);
            m_news = news;
            edited();
        }
    };
    inBackground(this, work, done, [this](const Error& error) {
        m_news = error.sentence();
        Q_EMIT changed();
    });
}

void ClusterForm::importValues(const QString& path)
{
    keepSecretsOf([path, module = m_tree.module()] { return gatherValues(module, {path}, {}); }, "Imported " + path + '.');
}

void ClusterForm::exportValues(const QString& path)
{
    const auto write = [path, text = valuesFileOf(m_tree.module(), m_tree.values(), path.endsWith(".json"))] {
        writeFile(path, text);
        return "Exported to " + path + ". It holds references, and no secret.";
    };
    const auto tell = [this](const QString& news) {
        m_news = news;
        Q_EMIT changed();
    };
    inBackground(this, write, tell, [tell](const Error& error) { tell(error.sentence()); });
}

QString ClusterForm::script() const
{
    return takesScript() ? scriptFor(m_tree.module(), withoutSecrets(m_tree.module(), m_tree.values())) : QString();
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
    const Input* input = inBasics ? nullptr : m_tree.module().input(error.field());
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
    for (const Problem& fault : m_faults) {
        const Input& input = m_tree.module().requireInput(fault.input);
        (fault.missing ? missing : wrong) << (input.page.isEmpty() ? input.name : input.label);
    }
    return !wrong.isEmpty() ? "To correct: " + wrong.join(", ") : !missing.isEmpty() ? "Still needed: " + missing.join(", ") : QString();
}

bool ClusterForm::areBasicsSound() const
{
    const QStringList basics{"", "name", "offer", "account", "script"};
    return !m_checking && m_loaded &&
           std::none_of(basics.begin(), basics.end(), [this](const QString& field) { return m_problems.contains(field); });
}

void ClusterForm::edited()
{
    ++m_edits;
    m_checking = m_checking || m_loaded;
    m_pause.start();
    Q_EMIT changed();
}

void ClusterForm::saveDraft() const
{
    if (!m_loaded || m_changing) {
        return;
    }
    const Module& module = m_tree.module();
    const Draft draft{
        m_owner,         m_basics.name, m_basics.account, m_basics.script, withoutSecrets(module, m_tree.values()), m_tree.keptTexts(),
        module.notSecret};
    orderlyPool()->start([&with = m_with, key = m_offer, draft] {
        try {
            hpcdeck::saveDraft(with.store, key, draft);
            with.store.setSetting(lastOfferSetting, draft.values.isEmpty() ? QJsonValue(QJsonValue::Undefined) : key);
        } catch (const Error&) {
            // The check reads the store too, and reports it.
        }
    });
}

// One at a time: what is typed meanwhile is checked afterwards.
void ClusterForm::check()
{
    if (!m_loaded || std::exchange(m_checkRuns, true)) {
        return;
    }
    const auto work = [&with = m_with, &vault = vault(), tree = m_tree, basics = m_basics, changing = m_changing, unwritten = m_unwritten] {
        for (auto it = unwritten.begin(); it != unwritten.end(); ++it) {
            putSecret(vault, it.key(), it.value()->copy());
        }
        return checkForm(tree, basics, changing, with, vault);
    };
    const auto settle = [this, turn = m_edits](const std::function<void()>& show) {
        m_checkRuns = false;
        turn == m_edits ? show() : check();
    };
    const auto done = [this, settle, written = m_unwritten](const FormCheck& result) {
        m_unwritten.removeIf([&](const auto& pair) { return written.value(pair.key()) == pair.value(); });
        settle([&] { finishCheck(result); });
    };
    inBackground(this, work, done, [this, settle](const Error& error) { settle([&] { fail("", error); }); });
}

void ClusterForm::finishCheck(const FormCheck& result)
{
    for (const auto& [typed, value] : result.read) {
        m_tree.setRead(typed, value);
    }
    m_problems = result.problems;
    if (!m_changing && !clouds().isEmpty() && m_basics.account.isEmpty()) {
        m_problems["account"] =
            "It needs an account for " + clouds().join(" and ") + ". Add one under Settings, or with `hpcdeck account add`.";
    }
    m_faults = result.faults;
    m_tree.setProblems(m_faults);
    m_checking = false;
    saveDraft();
    Q_EMIT changed();
}

Task* ClusterForm::submit(Fleet& fleet)
{
    const QJsonObject& values = m_tree.values();
    const QStringList& notSecret = m_tree.module().notSecret;
    m_problems.remove("failure");
    if (m_changing) {
        ChangeRequest request{.name = m_basics.name, .notSecret = notSecret};
        for (const Input& input : m_tree.module().inputs) {
            if (values[input.name] != m_original.value(input.name)) {
                request.values.insert(input.name, values[input.name]);
                request.unset << (values.contains(input.name) ? QStringList() : QStringList(input.name));
            }
        }
        // They may be applied now, so later typing must not overwrite them.
        m_ownReferences.clear();
        return errands::change(fleet, request);
    }
    CreateRequest request = m_basics;
    request.values = values;
    request.notSecret = notSecret;
    if (takesScript()) {
        // It fills the script's placeholder, so it must not be laid over the script as well.
        request.requester = request.values.take("requester_unique_id").toString();
        request.values = request.script.isEmpty() ? request.values : QJsonObject();
    }
    return errands::create(fleet, request, m_offer);
}

} // namespace hpcdeck
