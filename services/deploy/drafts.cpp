#include "services/deploy/drafts.h"

#include "services/catalog/secrecy.h"
#include "services/core/record.h"
#include "services/deploy/secret_inputs.h"

namespace hpcdeck::deploy {

Draft loadDraft(const store::Store& store, const QString& key)
{
    Draft draft;
    fromJson(store.setting("draft/" + key), draft);
    return draft;
}

void saveDraft(const store::Store& store, const QString& key, const Draft& draft)
{
    // A secret that was replaced or unset has no reference left, and must still be found.
    QJsonObject record = toJson(draft).toObject();
    record["has_secrets"] = !catalog::referencesIn(draft.values).isEmpty() ||
                            store.setting("draft/" + key)["has_secrets"].toBool();
    store.setSetting("draft/" + key, record);
}

void discardDraft(Services& services, const QString& key)
{
    if (const QJsonValue record = services.store.setting("draft/" + key); record["has_secrets"].toBool()) {
        forgetSecrets(services.vault(), record["id"].toString());
    }
    services.store.setSetting("draft/" + key, QJsonValue::Undefined);
}

} // namespace hpcdeck::deploy
