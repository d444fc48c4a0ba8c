#include "ui/desktop/widgets/finding_list.h"

#include "models/details/finding_details.h"
#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "ui/desktop/widgets/links.h"

namespace hpcdeck::desktop {
namespace {

// With the subject, where nothing else names it.
QString evidenceOf(const Finding& finding)
{
    const QString subject = finding.subject.size() > 100 ? finding.subject.left(100) + "…" : finding.subject;
    const bool namesItself = finding.message.contains(subject) ||
                             finding.evidence.startsWith(subject + ' ') ||
                             finding.evidence.contains(' ' + subject + ':');
    QString evidence = finding.evidence.left(1200);
    if (!namesItself && !subject.isEmpty()) {
        evidence.prepend(evidence.isEmpty() ? subject : subject + ". ");
    }
    return evidence;
}

QPushButton* remedyButton(const tables::Link& link, const char* role)
{
    QPushButton* made = button(link.title, {}, role);
    QObject::connect(made, &QPushButton::clicked, made,
                     [made, link] { openLink(made, link, actions::Agreement::Given); });
    return made;
}

} // namespace

FindingList::FindingList(bool namesCluster) : m_namesCluster(namesCluster)
{
    setObjectName("findings");
    setLayout(column({}, apart - tight));
}

QWidget* FindingList::makeLine(const Finding& finding) const
{
    auto* evidence = new Text({}, "muted");
    evidence->putVerbatim(evidenceOf(finding));
    QHBoxLayout* heading = row({});
    if (m_namesCluster && !finding.cluster.isEmpty()) {
        heading->addWidget(
            remedyButton({.title = finding.cluster, .cluster = finding.cluster, .view = "overview"}, "link"));
    }
    heading->addWidget(new Text(finding.message.left(300), "strong"), 1);

    QHBoxLayout* line = row({column({new Mark(tables::toneOf(finding)), Stretch()})});
    auto* note = new Text({}, "muted");
    note->putVerbatim(finding.acknowledged);
    line->addLayout(column({heading, evidence, new Text(finding.advice), note}, 2), 1);
    if (const std::optional<tables::Link> link = details::acknowledgementOf(finding)) {
        heading->addWidget(remedyButton(*link, "link"), 0, Qt::AlignTop);
    }
    const QList<tables::Link> remedies = details::remediesOf(finding);
    for (const tables::Link& link : remedies) {
        const bool fixesCluster = link.view.isEmpty() && &link == &remedies.first();
        line->addWidget(remedyButton(link, fixesCluster ? "primary" : ""), 0, Qt::AlignTop);
    }
    return box(line);
}

void FindingList::setFindings(const QList<Finding>& findings)
{
    constexpr qsizetype most = 12;
    QStringList texts{QString::number(findings.size())};
    for (const Finding& finding : findings.mid(0, most)) {
        texts << finding.cluster + finding.subject + finding.message + finding.evidence +
                     finding.acknowledged;
    }
    if (std::exchange(m_shown, texts) == texts) {
        return;
    }
    clear(layout());
    for (const Finding& finding : findings.mid(0, most)) {
        layout()->addWidget(makeLine(finding));
    }
    if (findings.size() > most) {
        layout()->addWidget(new Text("And " + counted(findings.size() - most, "lesser finding") +
                                         ", which `hpcdeck health` lists in full.",
                                     "muted"));
    }
    setVisible(!findings.isEmpty());
}

} // namespace hpcdeck::desktop
