#include "window_driver.h"

#include "models/tables/registry.h"
#include "ui/desktop/cluster/node_map.h"
#include "ui/desktop/widgets/noted_row.h"

#include <QAbstractItemView>
#include <QLabel>
#include <QLayout>
#include <QListWidget>
#include <QMenu>
#include <QPlainTextEdit>
#include <QScrollArea>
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

Services& withChosenTheme(Services& services)
{
    if (const QString theme = qEnvironmentVariable("HPCDECK_WINDOW_THEME"); !theme.isEmpty()) {
        services.store.setSetting("theme", theme);
    }
    return services;
}

bool isInFormOrQuestion(const QWidget* widget)
{
    for (const QWidget* outer = widget->parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (outer->objectName() == "question" || dynamic_cast<const desktop::NotedRow*>(outer) != nullptr) {
            return true;
        }
    }
    return false;
}

} // namespace

QStringList flawsInText(const QWidget* widget, const QString& which)
{
    const auto* label = qobject_cast<const QLabel*>(widget);
    if (label == nullptr && qobject_cast<const QPushButton*>(widget) == nullptr) {
        return {};
    }
    QStringList found;
    const bool wraps = label != nullptr && label->wordWrap();
    const bool isCut = wraps ? label->heightForWidth(label->width()) > label->height()
                             : widget->sizeHint().width() > widget->width();
    if (isCut || !widget->parentWidget()->rect().contains(widget->geometry())) {
        found << which + " is cut off: " + wordsOf(widget);
    }
    for (const QWidget* other : widget->parentWidget()->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (other != widget && other->isVisible() && !other->isWindow() &&
            other->geometry().intersects(widget->geometry())) {
            found << which + " overlaps " + other->metaObject()->className() + ": " + wordsOf(widget);
        }
    }
    return found;
}

WindowDriver::WindowDriver(Services& services, const QString& notice, const QString& cluster)
    : m_fleet(withChosenTheme(services)), m_window(m_fleet, cluster, notice)
{
    const QStringList size = qEnvironmentVariable("HPCDECK_WINDOW_SIZE").split('x');
    m_window.resize(m_window.minimumSize().expandedTo({size.first().toInt(), size.last().toInt()}));
    m_window.show();
    m_window.activateWindow();
}

QWidget* WindowDriver::shown(const QString& name)
{
    const QList<QWidget*> all = m_window.findChildren<QWidget*>(name);
    const auto found =
        std::find_if(all.begin(), all.end(), [](const QWidget* widget) { return widget->isVisible(); });
    return found == all.end() ? nullptr : *found;
}

QStringList WindowDriver::flaws()
{
    QStringList found;
    for (QWidget* widget : m_window.findChildren<QWidget*>()) {
        if (!widget->isVisible() || widget->window() != &m_window) {
            continue;
        }
        const QString which =
            QString("%1 \"%2\"").arg(widget->metaObject()->className(), widget->objectName());
        const bool isControl = (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr;
        const bool hasName =
            !widget->accessibleName().isEmpty() ||
            (qobject_cast<QAbstractButton*>(widget) != nullptr && !wordsOf(widget).isEmpty());
        if (isControl && !hasName) {
            found << which + " has no accessible name";
        }
        if (isControl && widget->mapTo(&m_window, widget->rect().topRight()).x() >= m_window.width()) {
            found << which + " reaches out of the window";
        }
        if (isInFormOrQuestion(widget)) {
            found << flawsInText(widget, which);
        }
        if (qobject_cast<QLabel*>(widget) != nullptr && widget->property("role") != "code" &&
            wordsOf(widget).contains('`')) {
            found << "Backticks in: " + wordsOf(widget);
        }
    }
    if (const int width = m_window.layout()->minimumSize().width(); width > m_window.width()) {
        found << QString("It needs %1 px").arg(width);
    }
    return found;
}

void WindowDriver::await(const std::function<bool()>& condition, const QString& what, int seconds)
{
    if (!eventually([&] { return condition() && flaws().isEmpty(); }, seconds)) {
        if (!flaws().isEmpty()) {
            throw Error("The window has flaws at: " + what + '.', flaws().join('\n'), {});
        }
        throw Error("The window never showed: " + what + '.', allText().simplified().right(1500), {});
    }
    // For a look at each state that the tests pass through.
    if (const QString folder = qEnvironmentVariable("HPCDECK_SCREENSHOTS"); !folder.isEmpty()) {
        static int count = 0;
        QTest::qWait(100);
        const QString stem = QString("%1/%2").arg(makePrivateFolder(folder)).arg(++count, 3, 10, QChar('0'));
        m_window.grab().save(stem + ".png");
        for (const QScrollArea* area : m_window.findChildren<QScrollArea*>()) {
            if (area->isVisible() && area->widget() != nullptr && area->widget()->height() > area->height()) {
                area->widget()->grab().save(stem + "-whole.png");
            }
        }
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

void WindowDriver::clickCell(const QString& table, const QString& key, const QString& column)
{
    auto* view = find<desktop::TableView>(table + " table");
    const tables::TableModel& rows = view->rows();
    const auto indexOfCell = [&] {
        return rows.index(rows.rowOf(key), static_cast<int>(rows.table()->titles().indexOf(column)));
    };
    await([&] { return rows.rowOf(key) >= 0 && !indexOfCell().data().toString().isEmpty(); }, key, 60);
    view->scrollTo(indexOfCell());
    const auto& painter = *static_cast<desktop::CellPainter*>(view->itemDelegate());
    const QRect text = painter.roomForText(rows.cell(indexOfCell().row(), indexOfCell().column()),
                                           view->visualRect(indexOfCell()));
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, {text.left() + 2, text.center().y()});
}

void WindowDriver::rightClick(QWidget* widget, const QPoint& at)
{
    QTest::mouseClick(m_window.windowHandle(), Qt::RightButton, {}, widget->mapTo(&m_window, at));
}

void WindowDriver::pick(const QString& item, const QString& button)
{
    QMenu* menu = button.isEmpty() ? find<QMenu>("context menu") : find<QPushButton>(button)->menu();
    QAction* chosen = nullptr;
    const auto isOffered = [&] {
        Q_EMIT menu->aboutToShow();
        chosen = nullptr;
        for (QAction* offered : menu->findChildren<QAction*>()) {
            chosen = offered->text() == item && offered->isEnabled() ? offered : chosen;
        }
        return chosen != nullptr;
    };
    await(isOffered, item, 60);
    menu->hide();
    chosen->trigger();
    m_window.activateWindow();
}

void WindowDriver::clickMatch(const QString& part)
{
    auto* list = find<QListWidget>("palette matches");
    await([&] { return !list->findItems(part, Qt::MatchContains).isEmpty(); }, part, 60);
    const QRect area = list->visualItemRect(list->findItems(part, Qt::MatchContains).first());
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, area.center());
}

void WindowDriver::press(const QString& keys)
{
    await([this] { return m_window.isActiveWindow(); }, "the keyboard's focus", 60);
    QTest::keySequence(m_window.windowHandle(), QKeySequence(keys));
}

void WindowDriver::acceptByKey()
{
    await([this] { return isShown("Accept") && shown("Accept")->isEnabled(); }, "Accept", 120);
    press("Ctrl+Return");
}

void WindowDriver::type(const QString& text)
{
    QTest::keyClicks(m_window.focusWidget(), text);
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
