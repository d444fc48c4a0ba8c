#pragma once

#include "models/forms/form_row.h"
#include "models/forms/input_node.h"
#include "services/catalog/check.h"

#include <QSet>

namespace hpcdeck::forms {

// A module's inputs while they are edited, to any depth. An input is unset, null or set, and an empty one is
// set. It does no input or output: HCL that is typed waits in `unread` until someone has had it evaluated.
class InputTree {
public:
    InputTree() = default;
    InputTree(catalog::Module module, QJsonObject values)
        : m_module(std::move(module)), m_values(std::move(values))
    {
    }

    const catalog::Module& module() const { return m_module; }
    const QJsonObject& values() const { return m_values; }
    // With `tables`, the elements of a collection that has columns get cells.
    QList<FormRow> rows(bool tables = true) const;

    void setText(const FormRow& row, const QString& text);
    void setValue(const catalog::Path& path, const QJsonValue& value);
    // Lays these over the values.
    void take(const QJsonObject& values);
    // Returns the new element's id. Throws where a map has that key already, or none is given.
    QString add(const FormRow& row, const QString& key);
    void apply(const FormRow& row, Verb verb);
    void toggle(const FormRow& row) { m_opened[row.id] = !row.open; }
    // All, where there is no name.
    void showOnly(const QStringList& names) { m_only = names; }
    void setSearch(const QString& words) { m_search = words.split(' ', Qt::SkipEmptyParts); }

    struct Typed {
        catalog::Path path;
        QString text;
    };
    QList<Typed> unread() const;
    // Takes what the text evaluated to, unless it has been edited since.
    void setRead(const Typed& typed, const QJsonValue& value);
    // What is typed and does not read, as far as no secret can be in it; and the same back again.
    QJsonObject keptTexts() const;
    void restoreTexts(const QJsonObject& texts);

    // Each shows on the deepest row that it is about. That an input is missing shows only once it has been
    // touched.
    void setProblems(const QList<catalog::Problem>& problems);
    QHash<QString, QString> problemsByRow(const QList<FormRow>& rows) const;

    // What its rows are made from.
    InputNode nodeOf(const catalog::Input& input) const;
    InputNode nodeAt(const catalog::Path& path) const;
    bool isShown(const catalog::Input& input) const;
    bool isSearching() const { return !m_search.isEmpty(); }
    bool isOpen(const QString& id, bool byDefault) const { return m_opened.value(id, byDefault); }
    bool isUnread(const QString& id) const { return m_unread.contains(id); }
    bool hasProblem(const QString& input) const;
    std::optional<FormRow::Kind> chosenEditor(const QString& id) const;
    std::optional<QString> typedText(const QString& id) const;

private:
    void forgetBelow(const catalog::Path& path);

    catalog::Module m_module;
    QJsonObject m_values;
    QStringList m_only;
    QStringList m_search;
    QHash<QString, bool> m_opened;
    QHash<QString, FormRow::Kind> m_editors; // Those that the operator chose.
    QHash<QString, Typed> m_typed;
    QSet<QString> m_unread;
    QSet<QString> m_touched;
    QList<catalog::Problem> m_problems;
};

} // namespace hpcdeck::forms
