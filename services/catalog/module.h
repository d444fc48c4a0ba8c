#pragma once

#include "services/catalog/hcl.h"

#include <QJsonObject>

namespace hpcdeck {

struct Input {
    QString name;
    QJsonValue type; // In OpenTofu's JSON notation.
    QString typeText;
    QString description;
    QJsonValue defaultValue{QJsonValue::Undefined};
    bool required = false;
    bool secret = false;

    // From the hints beside the module, where it has them.
    QString label;
    QString page;
    QStringList choices;
    bool hidden = false; // hpcdeck sets it, or this provider ignores it.
};

// A module as a form sees it.
struct Module {
    QString name;
    QString provider;
    QString root;   // The folder that a deployment copies.
    QString subdir; // The module itself, inside it.
    QList<Input> inputs;
    QStringList outputs;
    hcl::Block outline;

    QString folder() const { return root + '/' + subdir; }
    const Input* input(const QString& inputName) const;
    // Throws where there is none.
    const Input& requireInput(const QString& inputName) const;
};

// Reads the inputs, in the module's order, and runs none of its code.
Module readModule(const QString& root, const QString& subdir);

} // namespace hpcdeck
