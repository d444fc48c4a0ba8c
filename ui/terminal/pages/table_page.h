#pragma once

#include "models/tables/table_model.h"
#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

// Any table, with a cursor, marks, a filter and an order. It draws only the rows that are in sight.
class TablePage : public Page {
public:
    TablePage(Deck& deck, QString subject, QString title, QString noun);

    tables::TableModel& rows() { return m_rows; }
    const tables::TableModel& rows() const { return m_rows; }
    // Of the row under the cursor; empty where there is none.
    QString current() const { return m_rows.rowCount() > 0 ? m_rows.key(m_cursor) : QString(); }
    // The marked rows, or else the current one.
    QStringList chosen() const;
    // Reads the table on another thread, and shows it or why there is none.
    void load(const std::function<tables::SharedTable()>& read);

    QString title() const override;
    QString note() const override;
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;
    void refresh() override;

    // A page that needs no more than these is no class of its own.
    std::function<void()> onRefresh;
    std::function<QList<Binding>()> ownBindings;
    QString whileLoading = "Loading…";
    QString whenEmpty;

protected:
    // 1 for a key that moves right, -1 for left, and else 0.
    static int sidewaysStepOf(const Key& key);

    int cursor() const { return m_cursor; }
    void moveTo(int row);
    void allowMarks() { m_marks = true; }
    // What stands in for no rows; empty where there are some.
    QString absence() const;
    // Every cell of the current row, uncut.
    void showCells();

private:
    QList<int> columnWidths(int last, int width);
    void chooseOrder();

    tables::TableModel m_rows;
    QString m_title;
    QString m_noun;
    QString m_currentKey;
    QList<int> m_widest;
    paint::Scroll m_scroll;
    int m_cursor = 0;
    int m_height = 1;
    int m_shift = 0;
    int m_sorted = -1;
    bool m_descending = false;
    bool m_marks = false;
};

} // namespace hpcdeck::terminal
