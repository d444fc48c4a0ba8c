#pragma once

#include "services/workflows/act.h"

namespace hpcdeck::actions {

// The form of one of Slurm's actions. It starts from what its target has now.
class ActionForm {
public:
    ActionForm(workflows::ActionRequest request, slurm::SharedSnapshot now);

    Form form() const;
    // With only the values that were changed.
    workflows::ActionRequest requestIn(const FormValues& typed) const;

private:
    const slurm::ActionSpec& spec() const { return *m_request.set->find(m_request.verb); }

    workflows::ActionRequest m_request;
    slurm::SharedSnapshot m_now;
    slurm::ActionValues m_current;
};

} // namespace hpcdeck::actions
