#pragma once

#include "models/forms/form_row.h"
#include "models/tasks/task.h"
#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

// A form: its rows, a cursor, and below them the current row's help. Enter edits the row at the foot of the
// screen.
class RowsPage : public Page {
public:
    using Page::Page;
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;

protected:
    virtual QList<forms::FormRow> rows() const = 0;
    // By the rows' ids; under "" what belongs to no row.
    virtual QHash<QString, QString> problems(const QList<forms::FormRow>& rows) const = 0;
    virtual void setText(const forms::FormRow& row, QString text) = 0;
    // Whether it wants each edit, and not only the finished text.
    virtual bool isLive() const { return true; }
    // What Enter does.
    virtual void edit(const forms::FormRow& row);

    forms::FormRow current() const;
    void moveTo(const QString& id) { m_current = id; }
    // Shows a task that the form has started. `refused` gets an error that has changed nothing, and `done`
    // follows anything else.
    void follow(tasks::Task* task, const std::function<void(const Error&)>& refused,
                const std::function<void()>& done);

private:
    int cursorIn(const QList<forms::FormRow>& rows) const;

    QString m_current;
    int m_cursor = 0;
    paint::Scroll m_scroll;
};

} // namespace hpcdeck::terminal
