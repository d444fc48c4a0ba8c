#pragma once

#include <QList>
#include <QMap>
#include <QString>

namespace hpcdeck::catalog {

// The module guidelines, as far as a program can check them. docs/catalog.md lists the rules.

struct LintFinding {
    QString rule;
    QString file; // Relative to the module's folder.
    int line = 1;
    QString message;
};

QStringList lintRules();
// Leaves out the rules in `disabled`, and those that the module's hpcdeck-lint.yaml turns off with a reason.
QList<LintFinding> lintModule(const QString& folder, QStringList disabled = {});

} // namespace hpcdeck::catalog
