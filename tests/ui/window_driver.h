#pragma once

#include "services/core/files.h"
#include "tests/support/suites.h"
#include "ui/desktop/main_window.h"

#include <QLineEdit>
#include <QPushButton>

namespace hpcdeck {

// Whether the text of a label or a button is cut off, or lies over another widget. `which` names it.
QStringList flawsInText(const QWidget* widget, const QString& which);

// The real window, worked as an operator would. Each step waits for what it needs, and throws with all the
// window's text if that never comes. The window has its smallest size, and no state that it passes may have a
// flaw.
class WindowDriver {
public:
    explicit WindowDriver(Services& services, const QString& notice = {}, const QString& cluster = {});

    // Only what is on screen is found.
    template <typename Widget>
    Widget* find(const QString& name, int seconds = 60)
    {
        await([&] { return isShown(name); }, name, seconds);
        return static_cast<Widget*>(shown(name));
    }
    bool isShown(const QString& name) { return shown(name) != nullptr; }

    void click(const QString& button);
    void type(const QString& field, const QString& text);
    // By its tab, and then its button where the tab has several.
    void openView(const QString& title);
    void clickNode(const QString& node);
    // From the cluster's menu.
    void choose(const QString& action) { pick(action, "Manage"); }
    // The text of a cell, by its row's key and its column's title.
    void clickCell(const QString& table, const QString& key, const QString& column);
    void rightClick(QWidget* widget, const QPoint& at);
    // From the context menu that is open, or from the menu of the button of that name.
    void pick(const QString& item, const QString& button = {});
    void clickMatch(const QString& part);
    // These go to whatever has the keyboard's focus.
    void press(const QString& keys);
    void acceptByKey();
    void type(const QString& text);
    void go(const QString& place) { m_window.go(place); }

    void awaitText(const QString& name, const QString& part, int seconds = 60);
    // Rows are matched with tabs between their cells.
    void awaitRows(const QString& table, const QString& part, int seconds = 60);
    // Of every widget and model, shown or not.
    QString allText();

private:
    QWidget* shown(const QString& name);
    // Controls without a name or outside the window, backticks, and in forms and questions text that is cut
    // off.
    QStringList flaws();
    void await(const std::function<bool()>& condition, const QString& what, int seconds);

    fleet::Fleet m_fleet;
    desktop::MainWindow m_window;
};

} // namespace hpcdeck
