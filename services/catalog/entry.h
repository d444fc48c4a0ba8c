#pragma once

#include "services/catalog/module.h"
#include "services/catalog/source.h"

namespace hpcdeck::catalog {

// An entry is a list of modules and what each uses, with hints and presets. docs/entries.md has its format.

constexpr auto entryFile = "hpcdeck-entry.json";

// Reads the entry's modules from below `base`, and wires them. An entry that lists none is the one module in
// `base`.
Module readEntry(const QString& name, QJsonObject entry, const QString& base);
// The base for an entry whose source was fetched there. Its overlay is a folder in `beside`.
QString withOverlay(const QString& fetched, const QJsonObject& entry, const QString& beside);
// The same as `readEntry` for a source: a module's folder, a folder with an entry file, or such a file.
Module readSource(const QString& name, Source source, Progress& progress);
// Copies all that the module needs, so that `readCopy` finds it whatever becomes of its source.
void copyModule(const Module& module, const QString& to);
Module readCopy(const QString& name, const QString& folder);

// Orders, labels and types the inputs as the hints say.
void applyHints(const QJsonArray& hints, Module& module);

} // namespace hpcdeck::catalog
