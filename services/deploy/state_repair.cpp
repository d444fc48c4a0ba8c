#include "services/deploy/state_repair.h"

#include "services/core/log.h"
#include "services/local/moved_nodes.h"

namespace hpcdeck::deploy {

void pushUnsavedState(Operation& operation)
{
    const StateFiles state = operation.folder().state();
    if (!state.hasUnsaved()) {
        return;
    }
    if (!operation.isStored()) {
        throw Error("An earlier run could not save its state.", "It is in " + state.unsavedFile() + '.',
                    "Save it with `tofu state push`, move that file away, and try again.");
    }
    if (!state.isUnsavedWhole()) {
        state.archiveUnsaved();
        operation.progress.warn("An earlier run could not save its state anywhere, so resources that it "
                                "created may be missing from the state.");
        return;
    }

    operation.ensureInitialised();
    operation.progress.step("Saving the state that an earlier run could not");
    state.backUp();
    try {
        operation.services.journal.act({.cluster = operation.cluster.name, .operation = "state push"}, [&] {
            operation.tofu()->pushState(state.unsavedFile(), operation.progress);
        });
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        throw Error("The latest state of " + operation.cluster.name + " is only in " + state.unsavedFile() +
                        ", and cannot be saved.",
                    error.cause(),
                    "Nothing has changed. Fix the backend, and try again. Only if the backend holds a later "
                    "state, move that file away.");
    }
    state.archiveUnsaved();
}

void followMovedHome(Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const DeploymentFolder folder = operation.folder();
    const std::optional<local::Move> move = local::moveOf(cluster, folder.inputs());
    if (!move) {
        return;
    }
    operation.ensureInitialised();
    // The inputs come last, as they tell that this is still to do.
    const auto edit = [&](const QString& state) {
        QString edited = move->editState(state);
        if (edited != state) {
            folder.state().backUp();
        }
        return edited;
    };
    if (operation.tofu()->editState(edit, operation.progress)) {
        qCDebug(logs::deploy) << cluster.name << "has moved, and its state was told";
        operation.progress.warn("The nodes' files have moved to " + cluster.deployment.nodesFolder +
                                ", and the state now says so.");
    }
    if (!move->inputs.isEmpty()) {
        folder.propose(move->inputs);
        folder.commit();
    }
}

} // namespace hpcdeck::deploy
