#pragma once

#include "services/catalog/hcl.h"
#include "services/catalog/type.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QMap>

namespace hpcdeck::catalog {

struct Input {
    QString name;
    Type type;
    QString typeText;
    QString description;
    QJsonValue defaultValue{QJsonValue::Undefined};
    bool required = false;
    bool sensitive = false; // As the module marks it.
    bool nullable = true;
    bool deprecated = false;

    // From the hints beside the module, where it has them.
    QString label;
    QString page;
    QString section; // The title of its part, where there are several.
    QStringList choices;
    QJsonArray columns;    // Of the table that shows its elements.
    bool hidden = false;   // hpcdeck sets it, or it must be left alone.
    bool supplied = false; // The default is the entry's and not the module's, so it is passed like a value.
    QStringList fedBy;     // The parts whose outputs it takes, unless it is set.
};

// One OpenTofu module of a catalog entry.
struct Part {
    QString id;
    QString folder; // Relative to the entry's root.
    QList<Input> inputs;
    QStringList outputs;
    hcl::Block outline;
    QJsonObject metadata; // Its metadata.yaml.

    QString toggle; // The input that turns an optional part on.
    QStringList clouds;
    QMap<QString, QString> askedAs;     // The form's name for each of its inputs.
    QMap<QString, QStringList> feeders; // For each input, the PART.OUTPUT that can feed it.

    bool isOn(const QJsonObject& values) const { return toggle.isEmpty() || values[toggle].toBool(); }
};

// A catalog entry as a form sees it: one module, or several that feed one another.
struct Module {
    QString name;
    QString provider;
    QString root; // The folder that holds all its parts.
    QList<Part> parts;
    QList<Input> inputs;
    QJsonObject entry; // Its hpcdeck-entry.json; empty for hpc.
    QJsonObject presets;
    QStringList foldedPages; // Their inputs are seldom needed.
    QStringList notSecret;   // Places whose names look secret, and are not.

    // A module to the hpc contract is called by a script. For any other, hpcdeck writes the whole root.
    bool hasGeneratedRoot() const;
    const Part& first() const { return parts.first(); }
    // Null where there is none.
    const Input* input(const QString& inputName) const;
    // Throws where there is none.
    QStringList inputNames() const;
    const Input& requireInput(const QString& inputName) const;
    // The PART.OUTPUT that feed one of a part's inputs, given which parts are on.
    QStringList feedersOf(const Part& part, const QString& inputName, const QJsonObject& values) const;
    // The clouds whose accounts it needs, given which parts are on.
    QStringList clouds(const QJsonObject& values = {}) const;
};

// Reads the inputs, in the module's order, and runs none of its code.
Part readPart(const QString& root, const QString& folder);

} // namespace hpcdeck::catalog
