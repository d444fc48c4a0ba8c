#pragma once

#include "services/store/services.h"

namespace hpcdeck::credentials {

// What a consumer needs to get in. None of it is secret.
struct Handover {
    QString host;
    int port = 22;
    QString user;
    QString fingerprint;
    QString vault;
    QString reference;
    QString policy; // Lets its holder read the consumer's entry, and nothing else.

    // What keeps a consumer on another machine out, and what to do. Empty where nothing is known to.
    QString note() const;
    QString command() const;
    // All but the policy.
    QString summary() const;
    QString text() const;
};

// For another user than the consumer, give it the cluster as they see it.
Handover handoverOf(const Cluster& cluster, Services& services);

enum class HandoverSecret { WrappingToken, Password };
constexpr std::chrono::minutes wrappingTokenLife(15);
constexpr std::chrono::seconds clipboardLife(30);

// What to tell the operator once it is on the clipboard.
QString clipboardNote(HandoverSecret which);

// Journals it, and passes the secret to `deliver`, which must not show it. The password itself needs consent.
void handOverSecret(const Cluster& cluster, HandoverSecret which, Services& services, Progress& progress,
                    const std::function<void(Secret)>& deliver);

} // namespace hpcdeck::credentials
