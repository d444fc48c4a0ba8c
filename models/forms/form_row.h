#pragma once

#include "services/catalog/type.h"

#include <QList>

namespace hpcdeck::forms {

// What can be done to a value besides typing it.
enum class Verb {
    Unset,
    Null,
    Empty,
    Remove,
    MoveUp,
    AsLines,
    AsCode,
    AsFields,
    MarkSecret,
    MarkPlain,
    Stash
};

inline QString titleOf(Verb verb)
{
    static const QStringList titles{"Leave unset",
                                    "Set to null",
                                    "Set to empty",
                                    "Remove",
                                    "Move up",
                                    "Edit as lines",
                                    "Edit as HCL",
                                    "Edit as fields",
                                    "It is a secret",
                                    "It is no secret",
                                    "Put its secrets in Vault"};
    return titles[static_cast<int>(verb)];
}

// One line of a form, as any front end draws it. It never holds a secret that the form knows of.
struct FormRow {
    enum class Kind {
        Section, // Opens and closes the rows up to the next one.
        Text,
        Lines,
        Choice,
        Secret, // Typed masked. Its text is its reference.
        Code,   // HCL or JSON.
        Group,  // Opens and closes the deeper rows that follow it. It may have cells.
        Titles, // Of the cells below, as its choices.
        Add,    // Adds an element. It takes a key where it has a placeholder.
    };

    enum class Width { Narrow, Usual, Wide };

    Kind kind = Kind::Text;
    QString id; // The path with dots; it stays the same while the form is edited.
    catalog::Path path;
    int depth = 0;
    QString label;
    QString help;
    QString text;
    QString placeholder; // What an empty editor stands for.
    QStringList choices;
    QStringList notes; // What to know about each choice, where there is anything.
    bool open = false;
    QList<Verb> verbs;
    QList<FormRow> cells;

    // A cell may edit a list of text: as words with commas, or as whether it holds one item.
    bool words = false;
    QString item;
    Width width = Width::Usual; // Of a cell.
    QList<Width> widths;        // Of the cells that these are the titles of.
};

} // namespace hpcdeck::forms
