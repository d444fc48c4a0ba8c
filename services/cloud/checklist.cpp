#include "services/cloud/checklist.h"

#include "services/core/error.h"

namespace hpcdeck::cloud {

bool Checklist::check(const QString& subject, const std::function<QString()>& test, Severity ofFailure)
{
    try {
        findings << Finding{.severity = Severity::Ok, .subject = subject, .message = test(), .kind = subject};
        return true;
    } catch (const Error& error) {
        m_progress.throwIfCancelled();
        findings << Finding{ofFailure, subject, error.summary(), error.advice(), error.why(), subject};
        return false;
    }
}

} // namespace hpcdeck::cloud
