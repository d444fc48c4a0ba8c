#include "hands.h"

#include "ui/desktop/cluster/node_map.h"

#include <QAbstractItemView>
#include <QMenu>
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
    const auto* document = qobject_cast<const QTextEdit*>(widget);
    return document != nullptr ? document->toPlainText() : widget->property("text").toString();
}

} // namespace

Hands::Hands(Services& with, const QString& notice, const QString& cluster) : m_fleet(with), m_window(m_fleet, cluster, notice)
{
    m_window.show();
}

QWidget* Hands::shown(const QString& name)
{
    const QList<QWidget*> all = m_window.findChildren<QWidget*>(name);
    const auto found = std::find_if(all.begin(), all.end(), [](const QWidget* widget) { return widget->isVisible(); });
    return found == all.end() ? nullptr : *found;
}

void Hands::await(const std::function<bool()>& condition, const QString& what, int seconds)
{
    if (!eventually(condition, seconds)) {
        throw Error("The window never showed: " + what + '.', allText().simplified().right(1500), {});
    }
    // For a look at each state that the tests pass through.
    if (const QString folder = qEnvironmentVariable("HPCDECK_SCREENSHOTS"); !folder.isEmpty()) {
        static int count = 0;
        QTest::qWait(100);
        m_window.grab().save(QString("%1/%2.png").arg(makePrivateFolder(folder)).arg(++count, 3, 10, QChar('0')));
    }
}

void Hands::click(const QString& button)
{
    await([&] { return isShown(button) && shown(button)->isEnabled(); }, button, 120);
    QTest::mouseClick(shown(button), Qt::LeftButton);
}

void Hands::type(const QString& field, const QString& text)
{
    auto* line = find<QLineEdit>(field);
    line->selectAll();
    QTest::keyClicks(line, text);
}

void Hands::openTab(const QString& title)
{
    auto* tabs = find<QTabBar>("qt_tabwidget_tabbar");
    for (int index = 0; index < tabs->count(); ++index) {
        if (tabs->tabText(index) == title) {
            QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(index).center());
        }
    }
}

void Hands::clickNode(const QString& node)
{
    auto* map = find<NodeMap>("node map");
    await([&] { return !map->cellOf(node).isNull(); }, node, 60);
    QTest::mouseClick(map, Qt::LeftButton, {}, map->cellOf(node).center());
}

void Hands::choose(const QString& action)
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

void Hands::awaitText(const QString& name, const QString& part, int seconds)
{
    await([&] { return isShown(name) && wordsOf(shown(name)).contains(part); }, name + " with " + part, seconds);
}

void Hands::awaitRows(const QString& table, const QString& part, int seconds)
{
    awaitText(table + " table", part, seconds);
}

QString Hands::allText()
{
    QString text;
    for (const QWidget* widget : m_window.findChildren<QWidget*>()) {
        text += QStringList{wordsOf(widget), widget->toolTip(), widget->accessibleDescription(), {}}.join('\n');
    }
    return text;
}

} // namespace hpcdeck
