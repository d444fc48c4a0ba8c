#pragma once

#include "services/core/progress.h"
#include "services/vault/settings.h"

#include <QJsonObject>

namespace hpcdeck::vault {

struct VaultRequest {
    QByteArray method = "GET"; // LIST too.
    QString path;              // After /v1/, not yet encoded.
    QJsonObject body;
    QString wrapFor; // A time to live asks for a wrapping token in place of the answer.
    int timeoutSeconds = 20;

    bool onlyReads() const { return method == "GET" || method == "LIST"; }
};

struct VaultReply {
    int status = 0;
    QJsonObject body;

    bool ok() const { return status >= 200 && status < 300; }
    // Vault asks for another try after these, and so does a balancer whose server has just gone.
    bool mayPass() const { return status == 412 || status == 429 || (status >= 500 && status != 501); }
    QJsonObject data() const { return body["data"].toObject(); }
    QString errors() const;
};

// Sends the requests, a few at a time, and returns the replies in the same order. It waits as a 429 asks,
// tries a read again after a fault that may pass, and follows a standby's redirect only over verified TLS. It
// throws where no reply can be had, or Vault is sealed.
QList<VaultReply> sendToVault(const VaultSettings& vault, const Secret& token,
                              const QList<VaultRequest>& requests, const Progress& progress = {});

} // namespace hpcdeck::vault
