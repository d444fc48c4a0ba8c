#include "services/core/yaml.h"

#include "services/core/error.h"

#include <QJsonArray>
#include <QJsonObject>

#include <yaml-cpp/yaml.h>

namespace hpcdeck {
namespace {

constexpr int mostYamlNodes = 100'000;
constexpr int deepestYaml = 64;

// Aliases can make a short text endless, so the nodes are counted.
QJsonValue jsonOfYaml(const YAML::Node& node, int depth, int& count)
{
    if (++count > mostYamlNodes || depth > deepestYaml) {
        throw YAML::Exception(node.Mark(), {});
    }
    if (node.IsSequence()) {
        QJsonArray array;
        for (const YAML::Node& item : node) {
            array << jsonOfYaml(item, depth + 1, count);
        }
        return array;
    }
    if (!node.IsMap()) {
        return node.IsScalar() ? QJsonValue(QString::fromStdString(node.Scalar())) : QJsonValue();
    }
    QJsonObject object;
    for (const auto& pair : node) {
        object[QString::fromStdString(pair.first.Scalar())] = jsonOfYaml(pair.second, depth + 1, count);
    }
    const QJsonObject merged = object.take("<<").toObject();
    for (const QString& key : merged.keys()) {
        if (!object.contains(key)) {
            object[key] = merged[key];
        }
    }
    return object;
}

} // namespace

QJsonValue parseYaml(const QString& text, const QString& file)
{
    try {
        int count = 0;
        return jsonOfYaml(YAML::Load(text.toStdString()), 0, count);
    } catch (const YAML::Exception& error) {
        throw Error::input(
            QString("%1:%2 is not valid YAML.").arg(file).arg(error.mark.line + 1),
            "Its indentation or quotes are wrong, or it has more than 100,000 values or 64 levels.",
            "Correct that line, and try again.");
    }
}

} // namespace hpcdeck
