#pragma once

#include "services/core/error.h"

#include <QHash>
#include <QStringList>
#include <functional>

namespace hpcdeck {

struct FormField {
    enum class Kind {
        Text,
        Secret,      // A form has at most one. It is typed masked, and is not among the values.
        SecretAgain, // Must be the same as that.
        Choice,
        Switch, // Its value is "true" or empty.
        File,
        NewFile,
        Folder,
        Nodes, // A host list.
        Users, // Names with commas.
        Time,
    };

    QString name;
    QString label;
    QString help;
    Kind kind = Kind::Text;
    QString value;
    QString example;     // Shown while it is empty.
    QStringList choices; // Of a Choice; or the nodes or users to pick from.
    bool required = false;

    bool isMasked() const { return kind == Kind::Secret || kind == Kind::SecretAgain; }
};

// By the fields' names.
using FormValues = QHash<QString, QString>;

// What a form's task would do with the values that are typed.
struct FormImpact {
    QStringList sentences;
    QStringList warnings;
};

// All that one task needs to be told. Each console draws it by itself.
struct Form {
    QList<FormField> fields;
    // Called on a worker thread after each edit. It throws an input error, with the field, for a wrong value.
    std::function<FormImpact(const FormValues&)> check;
    QString problem; // Why it has come back.
    QString fieldAtFault;

    FormValues values() const;
    // A field that they do not name keeps its value.
    void setValues(const FormValues& typed);
    void showProblem(const Error& error);
    void clearProblem();
};

} // namespace hpcdeck
