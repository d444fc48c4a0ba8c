#pragma once

#include <QWidget>

namespace hpcdeck::desktop {

// A terminal with `hpcdeck ssh CLUSTER` in it.
class ShellPage : public QWidget {
    Q_OBJECT

public:
    ShellPage(const QString& cluster, const QStringList& flags);

Q_SIGNALS:
    // The shell has ended, or the operator has closed it.
    void closed();
};

} // namespace hpcdeck::desktop
