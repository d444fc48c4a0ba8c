#include "services/catalog/module.h"

#include "services/core/text.h"
#include "services/tofu/tofu.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace hpcdeck {
namespace {

// The list in a rule of the form contains([…], var.NAME).
QStringList choicesOf(const hcl::Block& variable)
{
    static const QRegularExpression rule(R"(\A\(?\s*contains\(\s*(\[[^\]]*?),?\s*\]\s*,\s*var\.([\w-]+)\s*,?\s*\)\s*\)?\z)");
    for (const hcl::Block& validation : variable.blocksOf("validation")) {
        if (const auto match = rule.match(validation.expression("condition")); match.captured(2) == variable.labels.value(0)) {
            return QJsonDocument::fromJson(match.captured(1).toUtf8() + ']').toVariant().toStringList();
        }
    }
    return {};
}

} // namespace

const Input* Module::input(const QString& inputName) const
{
    const auto found = std::find_if(inputs.begin(), inputs.end(), [&](const Input& input) { return input.name == inputName; });
    return found == inputs.end() ? nullptr : &*found;
}

const Input& Module::requireInput(const QString& inputName) const
{
    if (const Input* found = input(inputName)) {
        return *found;
    }
    QStringList names;
    for (const Input& other : inputs) {
        names << other.name;
    }
    throw Error::input("The module has no input \"" + inputName + "\".", {},
                       didYouMean(inputName, names) + "`hpcdeck module inputs` lists them.", inputName);
}

Module readModule(const QString& root, const QString& subdir)
{
    Module module{.root = root, .subdir = subdir};
    module.outline = hcl::parseFolder(module.folder());
    const QJsonObject described = describeModule(module.folder());
    module.outputs = described["outputs"].toObject().keys();

    // OpenTofu does not tell their order.
    for (const hcl::Block& variable : module.outline.blocksOf("variable")) {
        const QString name = variable.labels.value(0);
        const QJsonValue facts = described["variables"][name];
        module.inputs << Input{.name = name,
                               .type = facts["type"].isUndefined() ? "dynamic" : facts["type"],
                               .typeText = variable.expression("type").isEmpty() ? "any" : variable.expression("type").simplified(),
                               .description = facts["description"].toString().trimmed(),
                               .defaultValue = facts["default"],
                               .required = facts["required"].toBool(),
                               .secret = facts["sensitive"].toBool(),
                               .label = name,
                               .choices = choicesOf(variable)};
    }
    return module;
}

} // namespace hpcdeck
