#pragma once

#include "services/catalog/module.h"
#include "services/catalog/provider_names.h"
#include "services/catalog/source.h"

namespace hpcdeck::catalog {

// One thing that a cluster can be made from.
struct CatalogItem {
    QString module;
    QString provider; // Empty where the module says.
    QString title;
    QString description;
    Source source; // Empty for hpc.
    bool added = false;
    QStringList needs;
    bool needsFetching = false;

    // Its description and its needs.
    QString summary() const
    {
        return needs.isEmpty() ? description : description + "\nIt needs " + needs.join("; ") + '.';
    }
    // The provider's name for hpc, and the module's for any other.
    QString key() const { return module == "hpc" ? provider : module; }
};

// The modules that clusters are made from: hpc, the ready entries, and those that the operator has added. Any
// thread may call these.

// The folder that holds the modules shipped in the program.
QString builtInFolder();
// Puts each change in the operator's words, as far as the module's hints know them.
void entitle(const QString& moduleName, QList<Change>& changes);
// The hpc module for one provider, or a module to its contract, from `folder` below `root`.
Module readHpc(const QString& root, const QString& folder);

QList<CatalogItem> items();
// By its name in the catalog, such as hpc/local, or by its source. A ready entry is fetched on first use.
// `provider` may be empty. Throws where there is no such module, or it is not for that provider.
Module module(const QString& nameOrSource, const QString& provider, Progress& progress);
Module module(const QString& nameOrSource, const QString& provider = {});

// Keeps a copy of the source as it is now. It replaces an earlier one of that name only if `replace` is set.
Module add(const QString& name, const Source& source, bool replace, Progress& progress);
void remove(const QString& name);

} // namespace hpcdeck::catalog
