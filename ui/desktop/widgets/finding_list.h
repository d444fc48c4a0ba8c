#pragma once

#include "services/core/finding.h"
#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

// Findings, each with its evidence and the next step.
class FindingList : public QWidget {
public:
    // Makes the button that acts on a finding, or null.
    using Remedy = std::function<QPushButton*(const Finding&)>;

    explicit FindingList(Remedy remedy = {});
    void setFindings(const QList<Finding>& findings);

private:
    Remedy m_remedy;
    QStringList m_shown;
};

} // namespace hpcdeck::desktop
