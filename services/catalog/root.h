#pragma once

#include "services/catalog/module.h"

namespace hpcdeck::catalog {

// The root module that calls an entry's modules. It holds no value: those come in through two variables.

constexpr auto inputsVariable = "hpcdeck_inputs";
// JSON, of each reference's secret. It is set in the environment, for one run.
constexpr auto secretsVariable = "hpcdeck_secrets";
// The output that tells which parts of the others OpenTofu holds to be sensitive, as nested [flag, {key: …}].
constexpr auto marksOutput = "hpcdeck_marks";

// The expression that yields one input's value.
QString argumentFor(const QString& name, const Type& type, const QJsonValue& value);
// `copy` is where the entry's files are, relative to the root.
QString rootFor(const Module& module, const QJsonObject& values, const QString& copy);

} // namespace hpcdeck::catalog
