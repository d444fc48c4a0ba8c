#include "ui/terminal/screen/clicks.h"

namespace hpcdeck::terminal {

ftxui::Element Clicks::on(ftxui::Element element, Answer answer)
{
    m_parts.push_back({std::move(answer)});
    return std::move(element) | ftxui::reflect(m_parts.back().box);
}

ftxui::Element Clicks::onAny(ftxui::Element element, const std::function<void()>& run)
{
    return on(std::move(element), [run](const Key&) { run(); });
}

// A part inside another was made before it, and so comes first.
void Clicks::take(Key click) const
{
    for (const Part& part : m_parts) {
        if (part.box.Contain(click.at.x(), click.at.y())) {
            click.at -= QPoint(part.box.x_min, part.box.y_min);
            // The answer may open a page, which clears the parts.
            const Answer answer = part.answer;
            answer(click);
            return;
        }
    }
}

} // namespace hpcdeck::terminal
