#include "models/forms/cluster_form.h"

#include "models/live/background.h"
#include "services/catalog/values.h"
#include "services/core/text.h"
#include "services/workflows/accounts.h"
#include "services/workflows/deployment_folder.h"
#include "services/workflows/local_nodes.h"
#include "services/workflows/script.h"

#include <QFileInfo>

namespace hpcdeck {
namespace {

using Problems = QHash<QString, QString>;

Problems problemsInBasics(const CreateRequest& basics, Services& with)
{
    Problems problems;
    const auto attempt = [&](const QString& field, const std::function<void()>& check) {
        try {
            check();
        } catch (const Error& error) {
            problems[field] = error.cause() + ' ' + error.advice();
        }
    };
    attempt("name", [&] { with.store.requireFreeName(basics.name); });
    if (basics.provider == "local") {
        attempt("provider", LocalNodes::requirePrerequisites);
    } else if (basics.account.isEmpty()) {
        problems["account"] = "A cloud needs an account. Add one under Settings.";
    }
    if (!basics.script.isEmpty() && !QFileInfo(basics.script).isReadable()) {
        problems["script"] = "There is no such file or folder.";
    }
    return problems;
}

} // namespace

ClusterForm::ClusterForm(Services& with, QObject* parent) : QObject(parent), m_with(with)
{
    m_pause.setSingleShot(true);
    m_pause.setInterval(150);
    m_pause.callOnTimeout(this, &ClusterForm::check);
}

void ClusterForm::startNew(const QString& provider)
{
    m_changing = false;
    m_basics = {};
    m_texts.clear();
    m_original = {};
    setProvider(provider);
}

void ClusterForm::startFrom(const QString& cluster)
{
    load([&with = m_with, cluster] {
        const Cluster other = with.store.cluster(cluster);
        const Module module = with.catalog.module(other.deployment.module, other.provider);
        QJsonObject values = DeploymentFolder(other.deployment).values();
        for (const char* own : {"requester_unique_id", "vlan_id", "project_id"}) {
            values.remove(own);
        }
        return Loaded{module, other.provider, other.isLocal() ? QString() : other.deployment.account, values};
    });
}

void ClusterForm::startChange(const QString& cluster)
{
    m_changing = true;
    m_basics = {.name = cluster};
    m_texts.clear();
    load([&with = m_with, cluster] {
        const Cluster own = with.store.cluster(cluster);
        const DeploymentFolder folder(own.deployment);
        return Loaded{folder.module(), own.provider, own.deployment.account, folder.values()};
    });
}

void ClusterForm::setProvider(const QString& provider)
{
    m_basics.provider = provider;
    load([&with = m_with, basics = m_basics] { return Loaded{with.catalog.module(basics.module, basics.provider), basics.provider}; });
}

void ClusterForm::load(const std::function<Loaded()>& read)
{
    m_module.reset();
    m_problems.clear();
    m_checking = true;
    ++m_edits;
    Q_EMIT rebuilt();
    const auto done = [this, turn = ++m_loads](const Loaded& loaded) {
        if (turn != m_loads) {
            return;
        }
        m_module = loaded.module;
        m_basics.provider = loaded.provider;
        m_basics.account = loaded.account;
        m_original = loaded.values;
        for (const Input& input : inputs()) {
            if (!loaded.values[input.name].isUndefined() && !loaded.values[input.name].isNull()) {
                m_texts[input.name] = plainJson(loaded.values[input.name]);
            }
        }
        Q_EMIT rebuilt();
        loadAccounts();
        checkSoon();
    };
    inBackground(this, read, done, [this](const Error& error) { showProblem(error); });
}

void ClusterForm::loadAccounts()
{
    if (m_changing || m_basics.provider == "local") {
        return;
    }
    const auto done = [this, turn = m_loads](const QList<Account>& accounts) {
        if (turn != m_loads) {
            return;
        }
        m_accounts.clear();
        for (const Account& account : accounts) {
            m_accounts << (account.provider == m_basics.provider ? QStringList(account.name) : QStringList());
        }
        setAccount(m_accounts.contains(m_basics.account) ? m_basics.account : m_accounts.value(0));
        Q_EMIT rebuilt();
    };
    inBackground(
        this, [&with = m_with] { return listAccounts(with.vault()); }, done, [this](const Error& error) { showProblem(error); });
}

void ClusterForm::setName(const QString& name)
{
    m_basics.name = name.trimmed();
    checkSoon();
}

void ClusterForm::setAccount(const QString& account)
{
    m_basics.account = account;
    checkSoon();
}

void ClusterForm::setScript(const QString& path)
{
    m_basics.script = path.trimmed();
    checkSoon();
}

void ClusterForm::setText(const QString& input, const QString& text)
{
    m_texts[input] = text.trimmed();
    checkSoon();
}

QList<Input> ClusterForm::inputs() const
{
    QList<Input> shown = m_module ? m_module->inputs : QList<Input>();
    shown.removeIf([this](const Input& input) {
        return input.hidden || input.secret || (!m_basics.script.isEmpty() && input.name != "requester_unique_id");
    });
    return shown;
}

QString ClusterForm::placeholder(const Input& input) const
{
    if (input.name == "requester_unique_id" && m_basics.provider == "local") {
        return "one of its own";
    }
    return input.required ? "required" : input.defaultValue.isNull() ? "not set" : plainJson(input.defaultValue);
}

void ClusterForm::showProblem(const Error& error)
{
    const QList<Input> shown = inputs();
    const bool hasField = QStringList{"name", "account", "script"}.contains(error.field()) ||
                          std::any_of(shown.begin(), shown.end(), [&](const Input& input) { return input.name == error.field(); });
    m_problems[hasField ? error.field() : ""] = error.cause() + ' ' + error.advice();
    m_checking = false;
    Q_EMIT checked();
}

bool ClusterForm::areBasicsSound() const
{
    const QStringList basics{"", "name", "provider", "account", "script"};
    return !m_checking && m_module &&
           std::none_of(basics.begin(), basics.end(), [this](const QString& field) { return m_problems.contains(field); });
}

void ClusterForm::checkSoon()
{
    ++m_edits;
    m_checking = m_checking || m_module.has_value();
    m_pause.start();
    Q_EMIT checked();
}

void ClusterForm::check()
{
    if (!m_module) {
        return;
    }
    const auto work = [&with = m_with, module = *m_module, shown = inputs(), basics = m_basics, texts = m_texts, original = m_original,
                       changing = m_changing] {
        Problems problems = changing ? Problems() : problemsInBasics(basics, with);
        CreateRequest request = basics;
        for (const Input& input : shown) {
            if (!texts.value(input.name).isEmpty()) {
                request.values[input.name] = valueFromText(input, texts[input.name]);
            } else if (changing && original.contains(input.name) && !input.required) {
                request.values[input.name] = input.defaultValue;
            }
        }
        // A bad name is reported once, and not again through the requester id that is made from it.
        CreateRequest probe = request;
        probe.name = "cluster";
        probe.account = basics.account.isEmpty() ? "default" : basics.account;
        const QJsonObject values = valuesToCheck(probe);
        for (const Problem& problem : checkValues(module, values, {}, basics.script.isEmpty() && !changing)) {
            const bool isShown = std::any_of(shown.begin(), shown.end(), [&](const Input& input) { return input.name == problem.input; });
            problems[isShown ? problem.input : ""] = values[problem.input] == "" ? "This input needs a value." : problem.message;
        }
        return std::pair(request.values, problems);
    };
    const auto done = [this, turn = m_edits](const std::pair<QJsonObject, Problems>& result) {
        if (turn == m_edits) {
            std::tie(m_values, m_problems) = result;
            m_checking = false;
            Q_EMIT checked();
        }
    };
    inBackground(this, work, done, [this](const Error& error) { showProblem(error); });
}

CreateRequest ClusterForm::request() const
{
    CreateRequest request = m_basics;
    request.values = m_values;
    // It fills the script's placeholder, so it must not be laid over the script as well.
    request.requester = request.values.take("requester_unique_id").toString();
    return request;
}

QJsonObject ClusterForm::changedValues() const
{
    QJsonObject changed;
    for (auto it = m_values.begin(); it != m_values.end(); ++it) {
        if (m_original[it.key()] != it.value()) {
            changed[it.key()] = it.value();
        }
    }
    return changed;
}

QString ClusterForm::script() const
{
    return m_module ? scriptFor(*m_module, m_values) : QString();
}

} // namespace hpcdeck
