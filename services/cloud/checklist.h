#pragma once

#include "services/core/finding.h"
#include "services/core/progress.h"

namespace hpcdeck::cloud {

// Turns the tests of an account into findings.
class Checklist {
public:
    explicit Checklist(const Progress& progress) : m_progress(progress) {}

    // `test` throws where it fails, and else returns what to say. Returns whether it has passed.
    bool check(const QString& subject, const std::function<QString()>& test,
               Severity ofFailure = Severity::Critical);

    QList<Finding> findings;

private:
    const Progress& m_progress;
};

} // namespace hpcdeck::cloud
