#pragma once

#include "services/workflows/operation.h"

namespace hpcdeck {

struct SortedOutputs {
    QJsonObject shown;    // With each secret masked.
    SecretValues secrets; // By their paths, with dots.
};

// Parts what `tofu output -json` said. A secret is what OpenTofu marks sensitive, or what has a secret's name, at any depth.
SortedOutputs sortOutputs(const QJsonObject& outputs, const QStringList& notSecret, bool wired);

// Records the outputs, puts the secret ones in Vault, and takes the way in from those that the entry names.
void learnOutputs(Operation& operation, const QJsonObject& outputs);

} // namespace hpcdeck
