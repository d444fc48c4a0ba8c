#pragma once

#include "models/tables/table_spec.h"
#include "ui/desktop/widgets/filter_edit.h"
#include "ui/desktop/widgets/parts.h"
#include "ui/desktop/widgets/table_view.h"

namespace hpcdeck::desktop {

// What goes above a table: its filter, its count, the buttons that act on its selection, and its View menu.
class TableBar : public QWidget {
public:
    // The table must have a memory.
    TableBar(TableView& table, const QString& noun, const QString& example,
             QList<tables::NamedFilter> readyFilters = {});

    // The button is enabled while rows are selected, or with `single` while exactly one is. The rows' context
    // menu has it too.
    QPushButton* addAction(const QString& text, const QString& help,
                           const std::function<void(const QStringList& keys)>& act, bool single = false);
    // The same, in the menu More and with no button of its own.
    void addRareAction(const QString& text, const QString& help,
                       const std::function<void(const QStringList& keys)>& act);
    // One that needs no row.
    void addButton(QPushButton* button) { m_buttons->addWidget(button); }
    void setActionsAllowed(bool allowed);
    void setFilter(const QString& text) { m_filter->setText(text); }
    // Such as that some rows are hidden from this account.
    void setCaveat(const QString& text);

private:
    void resizeEvent(QResizeEvent* event) override;
    void fillActionMenu(QMenu& menu, bool onlyRare);
    void fillViewMenu(QMenu& menu);
    void exportRows();
    QString countText(qsizetype selected) const;
    void updateState();

    TableView& m_table;
    tables::TableModel& m_model;
    QString m_noun;
    QList<tables::NamedFilter> m_readyFilters;
    FilterEdit* m_filter;
    Text* m_count;
    Text* m_doubt;
    Text* m_caveat;
    QHBoxLayout* m_buttons;
    QList<std::pair<QPushButton*, bool>> m_actions;
    QPushButton* m_more = nullptr;
    bool m_allowed = true;
};

} // namespace hpcdeck::desktop
