#pragma once

#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

struct MenuItem {
    QString title;
    QString note;
    std::function<void()> run;
};

// A few things to choose one from. It closes before the choice is carried out.
class MenuPage : public Page {
public:
    MenuPage(Deck& deck, QString title, QList<MenuItem> items, int current = 0);

    QString title() const override { return m_title; }
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;

private:
    void choose(int index);

    QString m_title;
    QList<MenuItem> m_items;
    paint::Scroll m_scroll;
    int m_cursor;
};

QList<MenuItem> itemsOf(Deck& deck, const QList<tables::Link>& links);

} // namespace hpcdeck::terminal
