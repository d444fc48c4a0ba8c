#pragma once

#include "models/tables/table_model.h"
#include "ui/desktop/widgets/parts.h"

#include <QLineEdit>

namespace hpcdeck::desktop {

// What goes above a table: its filter, its count, the buttons that act on its selection, and Export.
class TableBar : public QWidget {
public:
    TableBar(tables::TableModel& model, const QString& noun, const QString& example);

    // The button is enabled while rows are selected, or with `single` while exactly one is.
    QPushButton* addAction(const QString& text, const QString& help,
                           const std::function<void(const QStringList& keys)>& act, bool single = false);
    void setActionsAllowed(bool allowed);
    void setFilter(const QString& text) { m_filter->setText(text); }

private:
    QString countText(qsizetype selected) const;
    void updateState();

    tables::TableModel& m_model;
    QString m_noun;
    QLineEdit* m_filter;
    Text* m_count;
    QHBoxLayout* m_buttons;
    QList<std::pair<QPushButton*, bool>> m_actions;
    bool m_allowed = true;
};

} // namespace hpcdeck::desktop
