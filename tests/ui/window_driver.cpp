#include "window_driver.h"

#include "models/tables/registry.h"
#include "ui/desktop/cluster/node_map.h"

#include <QAbstractItemView>
#include <QMenu>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTextEdit>

namespace hpcdeck {
namespace {

QString rowsOf(const QAbstractItemModel& model, const QModelIndex& parent = {})
{
    QString text;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        for (int column = 0; model.index(row, column, parent).isValid(); ++column) {
            text += model.index(row, column, parent).data().toString() + '\t';
        }
        text += '\n' + rowsOf(model, model.index(row, 0, parent));
    }
    return text;
}

QString wordsOf(const QWidget* widget)
{
    if (const auto* view = qobject_cast<const QAbstractItemView*>(widget)) {
        return rowsOf(*view->model());
    }
    if (const auto* lines = qobject_cast<const QPlainTextEdit*>(widget)) {
        return lines->toPlainText();
    }
    const auto* document = qobject_cast<const QTextEdit*>(widget);
    return document != nullptr ? document->toPlainText() : widget->property("text").toString();
}

} // namespace

WindowDriver::WindowDriver(Services& with, const QString& notice, const QString& cluster)
    : m_fleet(with), m_window(m_fleet, cluster, notice)
{
    m_window.show();
}

QWidget* WindowDriver::shown(const QString& name)
{
    const QList<QWidget*> all = m_window.findChildren<QWidget*>(name);
    const auto found =
        std::find_if(all.begin(), all.end(), [](const QWidget* widget) { return widget->isVisible(); });
    return found == all.end() ? nullptr : *found;
}

void WindowDriver::await(const std::function<bool()>& condition, const QString& what, int seconds)
{
    if (!eventually(condition, seconds)) {
        throw Error("The window never showed: " + what + '.', allText().simplified().right(1500), {});
    }
    // For a look at each state that the tests pass through.
    if (const QString folder = qEnvironmentVariable("HPCDECK_SCREENSHOTS"); !folder.isEmpty()) {
        static int count = 0;
        QTest::qWait(100);
        m_window.grab().save(
            QString("%1/%2.png").arg(makePrivateFolder(folder)).arg(++count, 3, 10, QChar('0')));
    }
}

void WindowDriver::click(const QString& button)
{
    await([&] { return isShown(button) && shown(button)->isEnabled(); }, button, 120);
    QTest::mouseClick(shown(button), Qt::LeftButton);
}

void WindowDriver::type(const QString& field, const QString& text)
{
    auto* line = find<QLineEdit>(field);
    line->selectAll();
    QTest::keyClicks(line, text);
}

void WindowDriver::openView(const QString& title)
{
    const tables::ViewSpec* view = tables::viewCalled(title.toLower());
    if (view == nullptr) {
        throw Error("There is no view " + title + '.', {}, {});
    }
    auto* tabs = find<QTabBar>("qt_tabwidget_tabbar");
    for (int index = 0; index < tabs->count(); ++index) {
        if (tabs->tabText(index) == titleOf(view->group)) {
            QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(index).center());
        }
    }
    if (isShown(view->name + " view")) {
        click(view->name + " view");
    }
}

void WindowDriver::clickNode(const QString& node)
{
    auto* map = find<desktop::NodeMap>("node map");
    await([&] { return !map->cellOf(node).isNull(); }, node, 60);
    QTest::mouseClick(map, Qt::LeftButton, {}, map->cellOf(node).center());
}

void WindowDriver::choose(const QString& action)
{
    QMenu* menu = find<QPushButton>("Manage")->menu();
    QAction* chosen = nullptr;
    const auto isOffered = [&] {
        Q_EMIT menu->aboutToShow();
        for (QAction* offered : menu->actions()) {
            chosen = offered->text() == action && offered->isEnabled() ? offered : chosen;
        }
        return chosen != nullptr;
    };
    await(isOffered, action, 60);
    chosen->trigger();
}

void WindowDriver::awaitText(const QString& name, const QString& part, int seconds)
{
    await([&] { return isShown(name) && wordsOf(shown(name)).contains(part); }, name + " with " + part,
          seconds);
}

void WindowDriver::awaitRows(const QString& table, const QString& part, int seconds)
{
    awaitText(table + " table", part, seconds);
}

QString WindowDriver::allText()
{
    QString text;
    for (const QWidget* widget : m_window.findChildren<QWidget*>()) {
        text +=
            QStringList{wordsOf(widget), widget->toolTip(), widget->accessibleDescription(), {}}.join('\n');
    }
    return text;
}

} // namespace hpcdeck
