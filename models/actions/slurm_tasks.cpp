#include "models/actions/slurm_tasks.h"

#include "models/actions/launch.h"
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

// It borrows the watch's connection, but not for as long as the review takes.
Result proposeAndAct(const QString& name, const std::shared_ptr<fleet::Watch>& watch, const Proposer& propose,
                     Services& services, Progress& progress)
{
    const Cluster cluster = services.store.cluster(name);
    workflows::requireActions(cluster);
    if (!watch) {
        throw Error(name + " is not connected yet.", {}, "Try again once the cluster's data has loaded.");
    }
    const auto borrow = [&](const std::function<void(slurm::Slurm&)>& step) {
        progress.step("Waiting for the connection");
        watch->borrow(step, progress);
    };
    workflows::Proposal proposal;
    borrow([&](slurm::Slurm& slurm) { proposal = propose(cluster, slurm, services, progress); });
    const slurm::Report report = workflows::reviewAndAct(proposal, cluster, borrow, services, progress);
    if (const std::optional<Error> failure = report.failure()) {
        failure->raise();
    }
    return {proposal.action.title + ": done. " + report.text()};
}

QStringList choicesToPick(FormField::Kind kind, const slurm::Snapshot& now)
{
    QStringList names;
    if (kind == FormField::Kind::Nodes) {
        std::ranges::transform(now.nodes, std::back_inserter(names), &slurm::Node::name);
    } else if (kind == FormField::Kind::Users) {
        std::ranges::transform(now.jobs, std::back_inserter(names), &slurm::Job::user);
        names.removeDuplicates();
        names.sort();
    }
    return names;
}

QList<FormField> fieldsOfAction(const slurm::ActionSpec& spec, const slurm::ActionValues& values,
                                const slurm::Snapshot& now)
{
    QList<FormField> fields;
    for (const slurm::ActionInput& input : spec.askedInputs()) {
        fields << FormField{.name = input.name,
                            .label = input.label,
                            .help = input.help + '.',
                            .kind = input.kind,
                            .value = values[input.name],
                            .example = input.example,
                            .choices = choicesToPick(input.kind, now),
                            .required = input.required};
    }
    return fields;
}

// By the last refresh. The review asks Slurm again.
FormImpact impactOfRequest(workflows::ActionRequest request, const slurm::Snapshot& now)
{
    // The impact does not depend on a reason, and shows before one is typed.
    if (request.values.value("reason").isEmpty()) {
        request.values["reason"] = "none yet";
    }
    const slurm::Action action =
        slurm::makeAction(*request.set, request.verb, request.targets, request.values, now);
    const slurm::Impact impact = slurm::impactOf(action.effect, now);
    return {impact.sentences + action.notes, impact.warnings};
}

} // namespace

tasks::Task* act(fleet::Fleet& fleet, const QString& name, const slurm::ActionSet& set,
                 const slurm::ActionSpec& spec, const QStringList& targets, const QString& reason)
{
    workflows::ActionRequest request{&set, spec.verb, targets};
    const QString title = spec.label() + ' ' + (spec.makesTarget ? "a " + set.noun : set.describe(targets));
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
    const slurm::ActionValues current =
        spec.current ? spec.current(targets.value(0), *now) : slurm::ActionValues();
    const auto requestIn = [&spec, request, current](FormValues values) {
        values.removeIf([&](FormValues::iterator one) { return one.value() == current[one.key()]; });
        workflows::ActionRequest filled = request;
        filled.targets = spec.makesTarget ? QStringList(values["name"]) : request.targets;
        filled.values = values;
        return filled;
    };
    const auto check = [requestIn, now](const FormValues& values) {
        return impactOfRequest(requestIn(values), *now);
    };
    slurm::ActionValues start = current;
    start.insert(request.values);
    return launchForm(fleet, name, claimsOfAction(name),
                      {.title = title, .form = {fieldsOfAction(spec, start, *now), check}},
                      [=](const Answer& filled, Services& services, Progress& progress) {
                          return proposeAndAct(name, watch, proposerOf(requestIn(filled.values)), services,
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
