#include "models/forms/form_check.h"

#include "services/catalog/values.h"
#include "services/deploy/secret_inputs.h"
#include "services/local/machine.h"

#include <QFileInfo>

namespace hpcdeck::forms {
namespace {

QHash<QString, QString> problemsInBasics(const FilledForm& form, Services& services)
{
    const workflows::CreateRequest& basics = form.basics;
    const catalog::Module& module = form.tree.module();
    QHash<QString, QString> problems;
    const auto attempt = [&](const QString& field, const std::function<void()>& check) {
        try {
            check();
        } catch (const Error& error) {
            problems[field] = error.sentence();
        }
    };
    attempt("name", [&] { services.store.requireFreeName(basics.name); });
    if (!form.prerequisitesMet && local::runsNodesOf(module)) {
        attempt("offer", local::requireUsable);
    }
    if (!basics.script.isEmpty() && !QFileInfo(basics.script).isReadable()) {
        problems["script"] = "There is no such file or folder.";
    }
    return problems;
}

void readTypedCode(InputTree& tree, FormCheck& result)
{
    for (const InputTree::Typed& typed : tree.unread()) {
        try {
            const QJsonValue value = catalog::valueFromText({}, typed.text, "Line");
            result.read.emplace_back(typed, value);
            tree.setRead(typed, value);
        } catch (const Error& error) {
            result.faults << catalog::Problem{typed.path.first(), error.sentence().replace("Line:", "Line "),
                                              typed.path};
        }
    }
}

QList<catalog::Problem> secretsInClear(const InputTree& tree)
{
    const QString advice = "Write vault:PATH#KEY there, or choose \"" + titleOf(Verb::Stash) + "\".";
    QList<catalog::Problem> faults;
    for (const catalog::Input& input : tree.module().inputs) {
        const catalog::Path clear = catalog::firstSecretInClear(
            catalog::Place::of(input), tree.values()[input.name], tree.module().notSecret);
        if (!clear.isEmpty()) {
            faults << catalog::Problem{input.name, clear.join('.') + " is a secret. " + advice, clear};
        }
    }
    return faults;
}

void runModulesRules(const FilledForm& form, vault::Vault& vault, FormCheck& result)
{
    const catalog::Module& module = form.tree.module();
    workflows::CreateRequest probe = form.basics;
    probe.values = form.tree.values();
    // A bad name is reported once, and not again through what is made from it.
    if (result.problems.contains("name") || !module.hasGeneratedRoot()) {
        probe.name = "cluster";
    }
    if (probe.account.isEmpty()) {
        probe.account = "default";
    }
    const QJsonObject values = workflows::valuesToCheck(probe, module);
    const bool isComplete = probe.script.isEmpty() && (!form.changing || module.hasGeneratedRoot());
    const catalog::CheckOptions options = deploy::readingSecretsFrom(vault, isComplete);

    for (const catalog::Problem& fault : catalog::checkValues(module, values, {}, options)) {
        const auto isOfSameInput = [&](const catalog::Problem& other) { return other.input == fault.input; };
        const bool isOurPlaceholder = values[fault.input] == "" && !probe.values.contains(fault.input);
        if (module.requireInput(fault.input).hidden) {
            result.problems[""] = fault.input + ": " + fault.message;
        } else if (std::any_of(result.faults.begin(), result.faults.end(), isOfSameInput)) {
            continue;
        } else if (isOurPlaceholder) {
            result.faults << catalog::Problem{fault.input, "This input needs a value.", fault.path, true};
        } else {
            result.faults << fault;
        }
    }
}

} // namespace

FormCheck checkForm(FilledForm form, Services& services, vault::Vault& vault)
{
    FormCheck result;
    readTypedCode(form.tree, result);
    if (!form.changing) {
        result.problems = problemsInBasics(form, services);
        result.faults << secretsInClear(form.tree);
    }
    runModulesRules(form, vault, result);
    return result;
}

} // namespace hpcdeck::forms
