#include "ui/terminal/screen/tmux.h"

#include "models/tasks/background.h"
#include "services/core/process.h"

namespace hpcdeck::terminal {

TmuxVisibility::TmuxVisibility(std::function<void(bool)> tell) : m_tell(std::move(tell))
{
    m_poll.callOnTimeout(this, &TmuxVisibility::ask);
    if (!qEnvironmentVariableIsEmpty("TMUX_PANE")) {
        m_poll.start(std::chrono::seconds(4));
    }
}

// Where tmux cannot be asked, the console counts as visible.
void TmuxVisibility::ask()
{
    const auto isVisible = [] {
        const QStringList words{"display-message", "-p", "-t", qEnvironmentVariable("TMUX_PANE"),
                                "#{window_active_clients}"};
        return run({"tmux", words}, {}, std::chrono::seconds(3)).out.trimmed() != "0";
    };
    tasks::inBackground(this, isVisible, m_tell, [this](const Error&) { m_tell(true); });
}

} // namespace hpcdeck::terminal
