#include "models/actions/action_form.h"

namespace hpcdeck::actions {
namespace {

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

// By the last refresh. The review asks Slurm again.
FormImpact impactOfRequest(workflows::ActionRequest request, const slurm::Snapshot& now)
{
    // The impact does not depend on a reason, and shows before one is typed.
    if (request.values.value("reason").isEmpty() && request.set->needs.isEmpty()) {
        request.values["reason"] = "none yet";
    }
    const slurm::Action action =
        slurm::makeAction(*request.set, request.verb, request.targets, request.values, now);
    const slurm::Impact impact = slurm::impactOf(action.effect, now);
    return {impact.sentences + action.notes, impact.warnings};
}

} // namespace

ActionForm::ActionForm(workflows::ActionRequest request, slurm::SharedSnapshot now)
    : m_request(std::move(request)), m_now(std::move(now))
{
    if (spec().current) {
        m_current = spec().current(m_request.targets.value(0), *m_now);
    }
}

Form ActionForm::form() const
{
    Form form{.check = [self = *this](const FormValues& typed) {
        return impactOfRequest(self.requestIn(typed), *self.m_now);
    }};
    const QString target = spec().makesTarget ? QString() : m_request.targets.value(0);
    for (const slurm::ActionInput& input : spec().askedInputs()) {
        if (input.isFor && !input.isFor(target)) {
            continue;
        }
        const bool hasOwnHelp = input.name == u"name" && !m_request.set->nameHelp.isEmpty();
        form.fields << FormField{.name = input.name,
                                 .label = input.label,
                                 .help = (hasOwnHelp ? m_request.set->nameHelp : input.help) + '.',
                                 .kind = input.kind,
                                 .value = m_request.values.value(input.name, m_current[input.name]),
                                 .example = input.example,
                                 .choices = choicesToPick(input.kind, *m_now),
                                 .required = input.required};
    }
    return form;
}

workflows::ActionRequest ActionForm::requestIn(const FormValues& typed) const
{
    workflows::ActionRequest filled = m_request;
    filled.values.clear();
    if (spec().makesTarget) {
        filled.targets = {typed["name"]};
    }
    for (const slurm::ActionInput& input : spec().askedInputs()) {
        const QString was = m_current[input.name];
        if (typed.contains(input.name) && typed[input.name] != was) {
            filled.values[input.name] =
                input.edited ? input.edited(was, typed[input.name]) : typed[input.name];
        }
    }
    return filled;
}

} // namespace hpcdeck::actions
