#include "ui/desktop/widgets/finding_list.h"

#include "models/tables/record_tables.h"
#include "services/core/text.h"

namespace hpcdeck::desktop {

FindingList::FindingList(Remedy remedy) : m_remedy(std::move(remedy))
{
    setObjectName("findings");
    setLayout(column({}, apart - tight));
}

void FindingList::setFindings(const QList<Finding>& findings)
{
    constexpr qsizetype most = 12;
    QStringList texts{QString::number(findings.size())};
    for (const Finding& finding : findings.mid(0, most)) {
        texts << finding.cluster + finding.subject + finding.message + finding.evidence;
    }
    if (std::exchange(m_shown, texts) == texts) {
        return;
    }
    clear(layout());
    for (const Finding& finding : findings.mid(0, most)) {
        const QString subject =
            finding.subject.size() > 100 ? finding.subject.left(100) + "…" : finding.subject;
        const bool namesItself = finding.message.contains(subject) ||
                                 finding.evidence.startsWith(subject + ' ') ||
                                 finding.evidence.contains(' ' + subject + ':');
        QString evidence = finding.evidence.left(1200);
        if (!namesItself && !subject.isEmpty()) {
            evidence.prepend(evidence.isEmpty() ? subject : subject + ". ");
        }
        QHBoxLayout* line = row({column({new Mark(tables::toneOf(finding.severity)), Stretch()})});
        line->addLayout(column({new Text(finding.message.left(300), "strong"), new Text(evidence, "muted"),
                                new Text(finding.advice)},
                               2),
                        1);
        if (QPushButton* remedy = m_remedy ? m_remedy(finding) : nullptr) {
            line->addWidget(remedy, 0, Qt::AlignTop);
        }
        layout()->addWidget(box(line));
    }
    if (findings.size() > most) {
        layout()->addWidget(new Text("And " + counted(findings.size() - most, "lesser finding") +
                                         ", which the commands list in full.",
                                     "muted"));
    }
    setVisible(!findings.isEmpty());
}

} // namespace hpcdeck::desktop
