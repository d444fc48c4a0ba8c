#pragma once

#include "models/forms/typed_secrets.h"
#include "services/catalog/catalog.h"
#include "services/deploy/drafts.h"

// Where a cluster's form comes from, and how it is kept as a draft. The functions that return a FormStart
// read the store and may fetch a module, so they are not for the UI thread.
namespace hpcdeck::forms {

struct FormStart {
    catalog::Module module;
    QString offer;
    deploy::Draft draft;
    std::optional<Cluster> changed;
    QString news;
};

// The draft of the offer with that key; without one, the last draft.
FormStart resumeDraft(Services& services, const QString& offer, Progress& progress);
FormStart discardDraftOf(Services& services, const QString& offer, Progress& progress);
// Adds a folder or a git URL to the catalog, under a name that is free.
FormStart startWithModule(const QString& source, Progress& progress);
// Another cluster's values, but for those that must be its own.
FormStart startLikeCluster(Services& services, const QString& name, Progress& progress);
FormStart startOnCluster(Services& services, const QString& name);

// These return at once. Their writes are made in order, before the next draft is read and before the program
// ends.
void keepDraft(Services& services, const QString& offer, const deploy::Draft& draft);
void keepDraftsSecrets(Services& services, const std::shared_ptr<TypedSecrets>& secrets);

} // namespace hpcdeck::forms
