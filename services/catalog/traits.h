#pragma once

#include "services/catalog/module.h"

// What an entry declares about the life of its clusters, as opposed to their form. docs/entries.md has each
// key.
namespace hpcdeck::catalog {

// As it ships in the program; empty where there is none of that name.
QJsonObject readyEntry(const QString& name);
QJsonObject traitsIn(const QJsonObject& entry);
// For a cluster whose copy of a ready entry is older than traits: those that hold without the overlay.
QJsonObject traitsOfOlderCopy(const QString& name);
// What must be there beforehand, a few words for each: accounts, programs, and what the checks look for.
QStringList needsOf(const QJsonObject& entry);

// Each string, number and bool, by its path with dots.
QJsonObject leavesOf(const QJsonObject& values);
// Replaces each {PATH} or {PATH|DEFAULT} in the strings, at any depth, by that leaf. A string is null where
// one of its placeholders has no value.
QJsonValue filledIn(const QJsonValue& templates, const QJsonObject& leaves);
// Whether the input at that path is neither unset, null, false nor empty.
bool isSet(const QString& path, const QJsonObject& leaves);

// The cloud's list that the value at some path is chosen from.
struct ListedInput {
    QString kind;        // Empty where it has none.
    bool isOpen = false; // Other values are right too.

    static ListedInput at(const QString& path, const QJsonObject& entry);
};
// With the defaults of the inputs that are unset, and without the parts that are off.
QJsonObject effectiveLeaves(const Module& module, const QJsonObject& values);
// The chosen project, region and zone, on which the other lists depend.
QJsonObject placeIn(const QJsonObject& leaves, const QJsonObject& entry);

} // namespace hpcdeck::catalog
