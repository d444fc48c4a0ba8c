#include "ui/desktop/shell/shell_page.h"

#include "models/actions/cluster_actions.h"
#include "ui/desktop/shell/shell_view.h"
#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

ShellPage::ShellPage(const QString& cluster, const QStringList& flags)
{
    const QString where = flags.contains("--admin") ? "admin" : flags.value(1, "head");
    setWindowTitle(cluster + ": " + where);
    auto* hint = new Text("Ctrl+Shift+C copies, Ctrl+Shift+V pastes, Ctrl+Shift+Tab leaves the terminal.",
                          "muted", false);
    QHBoxLayout* heading = row({new Text(windowTitle(), "heading", false), hint,
                                button("Close the terminal", [this] { Q_EMIT closed(); })},
                               apart);
    heading->setStretchFactor(hint, 1);
    QVBoxLayout* layout = column({heading});
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
    try {
        auto* view = new ShellView(actions::shellWords(cluster, flags));
        connect(view, &ShellView::ended, this, &ShellPage::closed);
        layout->addWidget(view, 1);
        setFocusProxy(view);
    } catch (const Error& error) {
        layout->addWidget(new Text(error.text(), "problem"), 1);
    }
}

} // namespace hpcdeck::desktop
