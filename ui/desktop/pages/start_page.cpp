#include "ui/desktop/pages/start_page.h"

#include "models/tasks/background.h"
#include "services/cluster/kind.h"
#include "services/tofu/tofu.h"
#include "ui/desktop/widgets/links.h"

namespace hpcdeck::desktop {

StartPage::StartPage(fleet::Fleet& fleet, const QString& notice)
    : m_fleet(fleet),
      m_local(button(
          "Try it locally",
          [this] { openLink(this, {.view = "new", .argument = catalog::providerWithoutCloud()}); },
          "primary")),
      m_obstacles(new FindingList), m_obstacleCard(card(column({m_obstacles}), "alert")), m_notice(notice)
{
    setObjectName("start page");
    QHBoxLayout* ways = row({}, apart);
    const auto way = [ways](const QString& title, const QString& text, QPushButton* go) {
        ways->addWidget(card(column({new Text(title, "heading"), new Text(text, "muted"), Stretch(),
                                     row({go, Stretch()})},
                                    apart - tight)),
                        1);
    };
    way("On this machine",
        "A real Slurm cluster in Linux namespaces, ready in seconds. It needs no root and no account.",
        m_local);
    way("A cluster you have",
        "Watch any Slurm cluster that you can reach with ssh. Nothing is installed on it.",
        button("Attach a cluster", [this] { openLink(this, {.view = "attach"}); }));
    QStringList clouds;
    for (const cloud::Cloud& cloud : cloud::knownClouds()) {
        if (cloud.hasModule()) {
            clouds << cloud.title;
        }
    }
    way("In a cloud",
        "Plan, review and create one on " + clouds.join(", ") +
            ", Google Cloud or Azure, or from your own module.",
        button("Create in a cloud",
               [this] { openLink(this, {.view = "new", .argument = cloud::cloudNames().first()}); }));
    QPushButton* restore = button(
        "Moving from another machine? Restore a backup…", [this] { openLink(this, {.view = "restore"}); },
        "link");
    m_obstacleCard->hide();
    QVBoxLayout* layout =
        column({Stretch(), new Text("Welcome to hpcdeck", "title"),
                new Text("There is no cluster yet. Here are three ways to get one.", "muted"), ways,
                row({restore, Stretch()}), m_obstacleCard, Stretch(), Stretch()},
               apart);
    layout->setContentsMargins(2 * margin, margin, 2 * margin, margin);
    setLayout(layout);
}

void StartPage::showEvent(QShowEvent* /*event*/)
{
    const auto find = [] {
        tofu::tofuProgram();
        local::requireUsable();
        return true;
    };
    const auto show = [this](const std::optional<Error>& obstacle) {
        QList<Finding> findings;
        if (const std::optional<Error> error = m_fleet.failure() ? m_fleet.failure() : obstacle) {
            findings << Finding{Severity::Warning, {}, error->summary(), error->advice(), error->why()};
        } else if (!m_notice.isEmpty()) {
            findings << Finding{Severity::Warning,
                                {},
                                "The demo cluster was not created.",
                                "Choose one of the ways above. `hpcdeck doctor` checks each prerequisite.",
                                m_notice};
        }
        m_local->setEnabled(!obstacle);
        m_obstacles->setFindings(findings);
        m_obstacleCard->setVisible(!findings.isEmpty());
    };
    tasks::inBackground(
        this, find, [show](bool) { show(std::nullopt); }, show);
}

} // namespace hpcdeck::desktop
