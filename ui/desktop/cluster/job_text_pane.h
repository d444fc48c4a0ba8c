#pragma once

#include "models/details/job_text.h"
#include "ui/desktop/widgets/log_view.h"
#include "ui/desktop/widgets/parts.h"

namespace hpcdeck::desktop {

// A job's output or script, with its search. It stays at the end of a file that grows, unless it is scrolled
// away.
class JobTextPane : public QWidget {
public:
    explicit JobTextPane(details::JobText& text);

private:
    void showText();
    void markMatches();

    details::JobText& m_text;
    LogView* m_view;
    Text* m_note;
};

} // namespace hpcdeck::desktop
