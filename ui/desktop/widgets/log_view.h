#pragma once

#include <QPlainTextEdit>

namespace hpcdeck::desktop {

// Text that grows. It opens at its end and stays there, unless the operator scrolls away or selects
// something.
class LogView : public QPlainTextEdit {
public:
    LogView(const QString& name, const QString& accessibleName);

    // The text must be safe to show.
    void showText(const QString& text, bool followsEnd = true);

private:
    QString m_shown;
    bool m_staysAtEnd = false;
};

} // namespace hpcdeck::desktop
