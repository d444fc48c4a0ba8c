#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

struct SortedOutputs {
    QJsonObject shown;           // With each secret masked.
    vault::SecretValues secrets; // By their paths, with dots.
};

// Parts what `tofu output -json` said. A secret is what OpenTofu marks sensitive, or what has a secret's
// name, at any depth.
SortedOutputs sortOutputs(const QJsonObject& outputs, const QStringList& notSecret);
// Those that are marked sensitive, or hold a secret.
QStringList secretOutputNames(const QJsonObject& outputs, const QStringList& notSecret);

// Records the outputs, puts the secret ones in Vault, and takes the way in from those that the entry names.
void learnOutputs(Operation& operation, const QJsonObject& outputs);

} // namespace hpcdeck::deploy
