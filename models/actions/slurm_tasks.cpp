#include "models/actions/slurm_tasks.h"

#include "models/actions/action_form.h"
#include "models/actions/launch.h"
#include "services/slurm/policy/policy.h"
#include "services/workflows/act.h"
#include "services/workflows/pool.h"

namespace hpcdeck::actions {
namespace {

using Proposer = std::function<workflows::Proposal(const Cluster&, slurm::Slurm&, Services&, Progress&)>;

// Their order matters: a resume must not overtake the drain before it.
QStringList claimsOfAction(const QString& cluster)
{
    return {"actions on " + cluster};
}

// The action is made inside the task, so that what is wrong with it shows there.
Proposer proposerOf(const workflows::ActionRequest& request)
{
    return [request](const Cluster&, slurm::Slurm& slurm, Services&, Progress& progress) {
        return workflows::propose(request, slurm, progress);
    };
}

// It borrows the watch's connection, but not for as long as a review takes.
workflows::Borrow borrowFrom(const std::shared_ptr<fleet::Watch>& watch, const QString& name,
                             Progress& progress)
{
    if (!watch) {
        throw Error(name + " is not connected yet.", {}, "Try again once the cluster's data has loaded.");
    }
    return [watch, &progress](const std::function<void(slurm::Slurm&)>& step) {
        progress.step("Waiting for the connection");
        watch->borrow(step, progress);
    };
}

Result proposeAndAct(const QString& name, const std::shared_ptr<fleet::Watch>& watch, const Proposer& propose,
                     Services& services, Progress& progress)
{
    const Cluster cluster = services.store.cluster(name);
    workflows::requireActions(cluster);
    const workflows::Borrow borrow = borrowFrom(watch, name, progress);
    workflows::Proposal proposal;
    borrow([&](slurm::Slurm& slurm) { proposal = propose(cluster, slurm, services, progress); });
    const slurm::Report report = workflows::reviewAndAct(proposal, cluster, borrow, services, progress);
    if (const std::optional<Error> failure = report.failure()) {
        failure->raise();
    }
    return {proposal.action.title + ": done. " + report.text()};
}

QString withArticle(const QString& word)
{
    return (word.startsWith('a') ? "an " : "a ") + word;
}

slurm::SharedSnapshot snapshotFor(const slurm::ActionSet& set, const workflows::Borrow& borrow,
                                  Progress& progress)
{
    slurm::SharedSnapshot now;
    borrow([&](slurm::Slurm& slurm) { now = slurm.snapshot(progress, set.needs); });
    return now;
}

} // namespace

tasks::Task* act(fleet::Fleet& fleet, const QString& name, const slurm::ActionSet& set,
                 const slurm::ActionSpec& spec, const QStringList& targets, const QString& reason)
{
    workflows::ActionRequest request{&set, spec.verb, targets};
    const QString title =
        spec.label() + ' ' + (spec.makesTarget ? withArticle(set.wordForOne()) : set.describe(targets));
    if (!set.needs.isEmpty()) {
        return actOnFound(fleet, name, title, request, [targets](const slurm::Snapshot&) { return targets; });
    }
    if (workflows::switchesPool(request, fleet.summary(name).value_or(fleet::Summary()).cluster)) {
        return operate(fleet, name, title, [name, request, title](Services& services, Progress& progress) {
            workflows::switchPool(request, services.store.cluster(name), false, services, progress);
            return Result{title + ": done."};
        });
    }
    if (!reason.isEmpty() && !spec.inputs.isEmpty()) {
        request.values[spec.inputs.first().name] = reason;
    }
    const std::shared_ptr<fleet::Watch> watch = fleet.watch(name);
    if (spec.askedInputs().size() <= request.values.size()) {
        return launch(fleet, name, title, claimsOfAction(name),
                      std::bind_front(proposeAndAct, name, watch, proposerOf(request)));
    }

    const monitor::SharedView view = fleet.view(name);
    const slurm::SharedSnapshot now = view ? view->snapshot : std::make_shared<slurm::Snapshot>();
    const ActionForm form(request, now);
    return actFromForm(fleet, name, {.title = title, .form = form.form()},
                       std::bind_front(&ActionForm::requestIn, form));
}

tasks::Task* actFromForm(fleet::Fleet& fleet, const QString& name, const Question& form,
                         const std::function<workflows::ActionRequest(const FormValues&)>& requestIn)
{
    return launchForm(fleet, name, claimsOfAction(name), form,
                      [name, requestIn, watch = fleet.watch(name)](const Answer& filled, Services& services,
                                                                   Progress& progress) {
                          return proposeAndAct(name, watch, proposerOf(requestIn(filled.values)), services,
                                               progress);
                      });
}

tasks::Task* actOnFound(fleet::Fleet& fleet, const QString& name, const QString& title,
                        const workflows::ActionRequest& request,
                        const std::function<QStringList(const slurm::Snapshot&)>& findTargets)
{
    const std::shared_ptr<fleet::Watch> watch = fleet.watch(name);
    const auto look = [=](Progress& progress) {
        const slurm::SharedSnapshot now =
            snapshotFor(*request.set, borrowFrom(watch, name, progress), progress);
        slurm::policyIn(*now);
        workflows::ActionRequest aimed = request;
        aimed.targets = findTargets(*now);
        return std::pair(aimed, now);
    };
    if (request.set->find(request.verb)->askedInputs().isEmpty()) {
        return launch(fleet, name, title, claimsOfAction(name), [=](Services& services, Progress& progress) {
            return proposeAndAct(name, watch, proposerOf(look(progress).first), services, progress);
        });
    }
    const auto form = std::make_shared<std::optional<ActionForm>>();
    const auto makeForm = [look, form](Progress& progress) {
        const auto [aimed, now] = look(progress);
        return form->emplace(aimed, now).form();
    };
    return launchForm(fleet, name, title, claimsOfAction(name), makeForm,
                      [=](const Answer& filled, Services& services, Progress& progress) {
                          return proposeAndAct(name, watch,
                                               proposerOf(form->value().requestIn(filled.values)), services,
                                               progress);
                      });
}

tasks::Task* undo(fleet::Fleet& fleet, const QString& name, qint64 entry)
{
    const Proposer propose = [entry](const Cluster& cluster, slurm::Slurm& slurm, Services& services,
                                     Progress& progress) {
        return workflows::proposeUndo(cluster, entry, slurm, services, progress);
    };
    return launch(fleet, name, "Undo", claimsOfAction(name),
                  std::bind_front(proposeAndAct, name, fleet.watch(name), propose));
}

} // namespace hpcdeck::actions
