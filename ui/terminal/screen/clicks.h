#pragma once

#include "ui/terminal/screen/keys.h"

#include <ftxui/dom/elements.hpp>

#include <list>

namespace hpcdeck::terminal {

// The parts of the last frame that answer the mouse.
class Clicks {
public:
    // It gets the click, with its position inside the part.
    using Answer = std::function<void(const Key&)>;

    // The element must not be drawn after the next `clear`.
    ftxui::Element on(ftxui::Element element, Answer answer);
    // For a part that has one thing to do, whatever the button.
    ftxui::Element onAny(ftxui::Element element, const std::function<void()>& run);
    void take(Key click) const;
    void clear() { m_parts.clear(); }

private:
    struct Part {
        Answer answer;
        ftxui::Box box{0, -1, 0, -1}; // Empty until it is on screen.
    };

    std::list<Part> m_parts; // FTXUI refers to each box, so none may move.
};

} // namespace hpcdeck::terminal
