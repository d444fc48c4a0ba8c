#pragma once

#include <QSettings>
#include <QSplitter>

namespace hpcdeck {

// How the window was left: its size, its page and its splitters.
QSettings& layoutMemory();
// Gives the splitter the sizes that the operator last chose, and notes each new choice. False where there were none.
bool rememberSplitter(QSplitter* splitter, const QString& name);

} // namespace hpcdeck
