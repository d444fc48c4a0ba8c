#pragma once

#include "services/core/finding.h"
#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

// Findings, each with its evidence, the next step, and the buttons that take it.
class FindingList : public QWidget {
public:
    // Where they are of several clusters, each one `namesCluster`.
    explicit FindingList(bool namesCluster = false);
    void setFindings(const QList<Finding>& findings);

private:
    QWidget* makeLine(const Finding& finding) const;

    bool m_namesCluster;
    QStringList m_shown;
};

} // namespace hpcdeck::desktop
