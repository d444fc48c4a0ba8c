#pragma once

#include <QSettings>
#include <QSplitter>

namespace hpcdeck::desktop {

// How the window was left: its size, its page and its splitters.
QSettings& layoutMemory();
// The name of the view that the cluster was left on.
QString lastViewOf(const QString& cluster);
void rememberView(const QString& cluster, const QString& view);

// Gives the splitter the sizes that the operator last chose, and notes each new choice. False where there
// were none.
bool rememberSplitter(QSplitter* splitter, const QString& name);

} // namespace hpcdeck::desktop
