#pragma once

#include "models/tables/table_spec.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/table_grid.h"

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

    void reveal(const tables::Link& link) override;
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
    QString caveat;     // Follows the count.
    QString memoryName; // Under which its columns and filters are remembered.
    QList<tables::NamedFilter> readyFilters;

protected:
    // 1 for a key that moves right, -1 for left, and else 0.
    static int sidewaysStepOf(const Key& key);

    int cursor() const { return m_cursor; }
    void moveTo(int row);
    void allowMarks() { m_marks = true; }
    // For a page that writes the current row out by itself.
    void leaveLastCellCut() { m_writesOutLastCell = false; }
    // What stands in for no rows; empty where there are some.
    QString absence() const;
    // Every cell of the current row, uncut.
    void showCells();
    // What its menu offers for the current row, besides its links.
    virtual QList<Binding> rowActions() { return {}; }
    // A click on a row that is not the current one makes it so. One on the current row is like Enter, but for
    // `column`'s link, if it has one.
    void click(const QString& key, const Key& press, int column);

private:
    QList<tables::Link> currentLinks() const;
    void openRowMenu();
    void orderBy(int column);
    void chooseOrder();
    QList<Binding> viewBindings();

    tables::TableModel m_rows;
    QString m_title;
    QString m_noun;
    QString m_currentKey;
    QString m_awaitedKey;
    QString m_givenFilter; // By the link that led here.
    TableGrid m_grid{m_rows};
    paint::Scroll m_scroll;
    int m_cursor = 0;
    int m_height = 1;
    bool m_marks = false;
    bool m_writesOutLastCell = true;
};

} // namespace hpcdeck::terminal
