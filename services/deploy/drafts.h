#pragma once

#include "services/store/services.h"

namespace hpcdeck::deploy {

// What an operator has filled in for a cluster that is not made yet. There is one for each thing in the
// catalog.
struct Draft {
    QString id; // Owns the secrets that were typed for it.
    QString name;
    QString account;
    QString script;
    QJsonObject values;
    QJsonObject texts; // What is typed in an editor for HCL and does not read yet, by path.
    QStringList notSecret;

    void fields(auto& field)
    {
        field("id", id);
        field("name", name);
        field("account", account);
        field("script", script);
        field("values", values);
        field("texts", texts);
        field("not_secret", notSecret);
    }
};

// One without an id where there is none.
Draft loadDraft(const store::Store& store, const QString& key);
// Its values must hold no secret in clear.
void saveDraft(const store::Store& store, const QString& key, const Draft& draft);
// Also removes its secrets from Vault.
void discardDraft(Services& services, const QString& key);

} // namespace hpcdeck::deploy
