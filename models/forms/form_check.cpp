#include "models/forms/form_check.h"

#include "services/catalog/values.h"
#include "services/workflows/local_nodes.h"
#include "services/workflows/secret_inputs.h"

#include <QFileInfo>

namespace hpcdeck {
namespace {

QHash<QString, QString> problemsInBasics(const CreateRequest& basics, const Module& module, Services& with)
{
    QHash<QString, QString> problems;
    const auto attempt = [&](const QString& field, const std::function<void()>& check) {
        try {
            check();
        } catch (const Error& error) {
            problems[field] = error.sentence();
        }
    };
    attempt("name", [&] { with.store.requireFreeName(basics.name); });
    if (!module.isWired() && module.input("nodes_dir") != nullptr) {
        attempt("offer", LocalNodes::requirePrerequisites);
    }
    if (!basics.script.isEmpty() && !QFileInfo(basics.script).isReadable()) {
        problems["script"] = "There is no such file or folder.";
    }
    return problems;
}

} // namespace

FormCheck checkForm(InputTree tree, const CreateRequest& basics, bool changing, Services& with, Vault& vault)
{
    const Module& module = tree.module();
    FormCheck result{changing ? QHash<QString, QString>() : problemsInBasics(basics, module, with)};
    for (const InputTree::Typed& typed : tree.unread()) {
        try {
            result.read.emplace_back(typed, valueFromText({}, typed.text, "Line"));
            tree.setRead(typed, result.read.last().second);
        } catch (const Error& error) {
            result.faults << Problem{typed.path.first(), error.sentence().replace("Line:", "Line "), typed.path};
        }
    }
    for (const Input& input : module.inputs) {
        if (const Path clear = firstSecretInClear(Place::of(input), tree.values()[input.name], module.notSecret);
            !clear.isEmpty() && !changing) {
            result.faults << Problem{
                input.name, clear.join('.') + " is a secret. Write vault:PATH#KEY there, or choose \"" + titleOf(Verb::Stash) + "\".",
                clear};
        }
    }
    // A bad name is reported once, and not again through what is made from it.
    CreateRequest probe = basics;
    probe.name = result.problems.contains("name") || !module.isWired() ? "cluster" : basics.name;
    probe.account = basics.account.isEmpty() ? "default" : basics.account;
    probe.values = tree.values();
    const QJsonObject values = valuesToCheck(probe, module);
    for (Problem fault :
         checkValues(module, values, {}, readingSecretsFrom(vault, basics.script.isEmpty() && (!changing || module.isWired())))) {
        if (module.requireInput(fault.input).hidden) {
            result.problems[""] = fault.input + ": " + fault.message;
        } else if (std::none_of(result.faults.begin(), result.faults.end(),
                                [&](const Problem& other) { return other.input == fault.input; })) {
            const bool isFilledIn = values[fault.input] == "" && !probe.values.contains(fault.input);
            result.faults << (isFilledIn ? Problem{fault.input, "This input needs a value.", fault.path, true} : fault);
        }
    }
    return result;
}

} // namespace hpcdeck
