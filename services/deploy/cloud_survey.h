#pragma once

#include "services/deploy/operation.h"
#include "services/providers/cloud_api.h"

namespace hpcdeck::deploy {

// The id that hpcdeck drew for a deployment, where a resource's name holds one. An id that a script's author
// chose is not unique enough to tell whose a resource is.
QString deploymentIdIn(const QString& resourceName);
// "ovh_cloud_project_instance simpl-…-head".
QString describe(const providers::CloudResource& resource);

// Where a deployment's state and its cloud disagree, as after a run that was stopped or failed, or a deletion
// in the cloud's console.
class CloudSurvey {
public:
    // Empty where the cloud cannot be asked, which it warns of if that is a fault.
    static std::optional<CloudSurvey> take(Operation& operation);
    // Those of `all` that carry the deployment's id and are not in its state.
    static QList<providers::CloudResource> unlistedAmong(QList<providers::CloudResource> all,
                                                         Operation& operation);

    const QList<providers::CloudResource>& unlisted() const { return m_unlisted; }
    // The addresses of what the cloud says is gone, and OpenTofu cannot plan without.
    const QStringList& vanished() const { return m_vanished; }

    // Drops from the record the leftovers that the cloud has now answered for.
    void supersedeRecord() const;
    // Takes out of the state what is gone from the cloud, or has lost what it stands on.
    void correctState() const;
    void askToDeleteUnlisted() const;
    // Asks the cloud again, deletes all that still carries the id and is not in the state, and waits until it
    // is gone.
    void deleteUnlisted() const;

private:
    CloudSurvey(Operation& operation, std::unique_ptr<providers::CloudApi> api)
        : m_operation(operation), m_api(std::move(api))
    {
    }

    Operation& m_operation;
    std::unique_ptr<providers::CloudApi> m_api;
    QList<providers::CloudResource> m_unlisted;
    QStringList m_vanished;
    QStringList m_orphans; // In the state without what they stand on. They count as unlisted.
};

} // namespace hpcdeck::deploy
