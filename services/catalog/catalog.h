#pragma once

#include "services/catalog/module.h"
#include "services/core/progress.h"

#include <mutex>

namespace hpcdeck {

struct Provider {
    QString name;
    QString title;
    QString description;
};

// The modules that clusters are made from. Thread-safe.
class Catalog {
public:
    static QList<Provider> providers();
    // The folder that holds the modules shipped in the program.
    static QString builtInFolder();
    // Puts each change in the operator's words, as far as the module's hints know them.
    static void entitle(const QString& moduleName, QList<Change>& changes);
    // Orders and labels the inputs as the hints for the module's name say.
    static Module withHints(Module module);

    // Throws where there is no such module or provider.
    Module module(const QString& name, const QString& provider);

private:
    std::mutex m_mutex;
    QHash<QString, Module> m_read;
};

} // namespace hpcdeck
