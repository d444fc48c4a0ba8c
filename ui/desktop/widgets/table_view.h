#pragma once

#include "models/tables/table_model.h"

#include <QTableView>

namespace hpcdeck::desktop {

// A TableModel on screen, with marks for states and bars for shares. The selection is the model's.
class TableView : public QTableView {
public:
    explicit TableView(const QString& name);

    tables::TableModel& rows() { return m_model; }
    // Shown in place of rows: what to say before the first table, and of an empty one.
    void setPlaceholders(const QString& loading, const QString& empty);

private:
    void paintEvent(QPaintEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    bool viewportEvent(QEvent* event) override;
    void showSelection();
    void fitColumns();

    tables::TableModel m_model;
    QString m_loading = "Loading…";
    QString m_empty;
    bool m_following = false;
    int m_fittedRows = -1;
};

} // namespace hpcdeck::desktop
