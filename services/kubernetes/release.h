#pragma once

#include "services/kubernetes/kubectl.h"

// A Helm release. Helm keeps each of its revisions in a Secret.
namespace hpcdeck::kubernetes {

// That of its latest revision, such as "deployed" or "pending-install". Empty where there is no such release.
QString statusOfRelease(const QString& release, const Kubectl& kubectl);
// Helm takes a pending revision for the work of another Helm, and refuses all else for ever. This marks it as
// failed, which the next apply mends. Nothing may be working on the release.
void failPendingRevision(const QString& release, const Kubectl& kubectl);

} // namespace hpcdeck::kubernetes
