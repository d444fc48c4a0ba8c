#pragma once

#include "ui/desktop/widgets/look.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

#include <variant>

namespace hpcdeck::desktop {

// A label that never reads its text as markup. `role` is one of the style sheet's. A muted or strong one that
// does not wrap gives way with an ellipsis.
class Text : public QLabel {
public:
    explicit Text(const QString& text = {}, const char* role = "", bool wraps = true);
    // An empty one takes no room.
    void put(const QString& text);
    // For what a cluster or a user wrote, whose backticks are no marks of ours.
    void putVerbatim(const QString& text);

private:
    void paintEvent(QPaintEvent* event) override;
};

// A tone's shape.
class Mark : public QWidget {
public:
    explicit Mark(tables::Tone tone = tables::Tone::Muted);
    void setTone(tables::Tone tone);

private:
    void paintEvent(QPaintEvent* event) override;

    tables::Tone m_tone;
};

// Its text is also its object name, by which tests find it.
QPushButton* button(const QString& text, const std::function<void()>& onClick, const char* role = "");
// Its menu is filled again each time that it opens.
QPushButton* menuButton(const QString& text, const std::function<void(QMenu&)>& fill);
void setRole(QWidget* widget, const char* property, const QVariant& value);

struct Stretch {};
using Item = std::variant<QWidget*, QLayout*, Stretch>;
QHBoxLayout* row(std::initializer_list<Item> items, int spacing = near);
QVBoxLayout* column(std::initializer_list<Item> items, int spacing = near);
QWidget* box(QLayout* layout, int margins = 0);
QFrame* card(QLayout* layout, const char* role = "card");
QScrollArea* scrolling(QWidget* content);
// Deletes the widgets in it.
void clear(QLayout* layout);

} // namespace hpcdeck::desktop
