#pragma once

#include <QJsonValue>

namespace hpcdeck {

// A YAML or JSON document as JSON, in which every scalar is text. Throws, with file and line, where it is
// broken. The error quotes nothing of it, as it may hold secrets.
QJsonValue parseYaml(const QString& text, const QString& file);

} // namespace hpcdeck
