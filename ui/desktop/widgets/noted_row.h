#pragma once

#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

// A row of a form with its note, which is beside the controls where there is room, and else below them.
class NotedRow : public QWidget {
protected:
    // Below them, the note starts `indent` from the left.
    void layOut(QHBoxLayout* controls, Text* note, int indent);

private:
    void resizeEvent(QResizeEvent* event) override;

    QBoxLayout* m_both = nullptr;
    QHBoxLayout* m_controls = nullptr;
    Text* m_noteText = nullptr;
    int m_indent = 0;
};

} // namespace hpcdeck::desktop
