#include "services/monitor/alerts.h"

#include "services/core/record.h"
#include "services/core/text.h"
#include "services/monitor/subjects.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::monitor {
namespace {

constexpr qint64 secondsOfCalm = 900;
constexpr qsizetype mostLines = 8;

// One node, or other subject, of one kind of finding.
struct Problem {
    int severity = 0;
    QString message; // None for a node.
    bool isOpen = false;
    bool isFlapping = false;
    QDateTime gone; // Since when it has not been seen.

    void fields(auto& field)
    {
        field("severity", severity);
        field("message", message);
        field("open", isOpen);
        field("flapping", isFlapping);
        field("gone", gone);
    }
};

Problem problemIn(const QJsonValue& json)
{
    Problem problem;
    fromJson(json, problem);
    return problem;
}

// Chat servers take text for markup, and some of it for a call to everyone. In a code span they take none.
QString inert(const QString& line)
{
    QString text = printable(prose(line).simplified()).left(400);
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('`', '\'');
    return '`' + text.replace('@', "@\u200b") + '`';
}

// The lines of one kind's alert.
struct Draft {
    Severity severity = Severity::Warning;
    QStringList lines;
    QStringList nodes;
    bool isFlapping = false;
};

Alert alertOf(const QString& cluster, const QString& kind, bool hasBegun, Draft draft)
{
    if (!draft.nodes.isEmpty()) {
        draft.lines.prepend("Nodes: " + slurm::briefHostList(draft.nodes, 300));
    }
    draft.lines.removeDuplicates();
    QStringList lines{(hasBegun ? capitalised(nameOf(draft.severity)) : QString("Ended")) +
                      (cluster.isEmpty() ? QString() : " on " + cluster) + ": " + kind};
    for (const QString& line : draft.lines.mid(0, mostLines)) {
        lines << inert(line);
    }
    if (draft.lines.size() > mostLines) {
        lines << "And more, which hpcdeck health lists.";
    }
    if (draft.isFlapping) {
        lines << "It comes and goes, so its end is told only once it has stayed away for " +
                     duration(secondsOfCalm) + '.';
    }
    return {cluster, kind, draft.severity, hasBegun, lines.join('\n')};
}

QList<Alert> alertsOf(const QString& cluster, bool hasBegun, const QMap<QString, Draft>& drafts)
{
    QList<Alert> alerts;
    for (auto it = drafts.begin(); it != drafts.end(); ++it) {
        alerts << alertOf(cluster, it.key(), hasBegun, it.value());
    }
    return alerts;
}

} // namespace

QJsonObject Alert::json() const
{
    return {{"text", text},
            {"cluster", orNull(cluster)},
            {"state", hasBegun ? "began" : "ended"},
            {"kind", kind},
            {"severity", nameOf(severity)}};
}

QList<Alert> AlertState::look(const QList<Finding>& findings, bool complete, const QDateTime& now)
{
    QSet<QString> seen;
    const QList<Alert> begun = beginnings(findings, seen);
    return endings(seen, complete, now) + begun;
}

bool AlertState::isOpen(const QString& kind, const QString& subject) const
{
    return problemIn(m_state.value(kind + ' ' + subject)).isOpen;
}

QList<Alert> AlertState::beginnings(const QList<Finding>& findings, QSet<QString>& seen)
{
    QMap<QString, Draft> drafts;
    for (const Finding& finding : findings) {
        if (finding.severity < Severity::Warning) {
            continue;
        }
        const int severity = static_cast<int>(finding.severity);
        QStringList news;
        for (const QString& subject : subjectsOf(finding)) {
            const QString key = finding.kind + ' ' + subject;
            const bool isKnown = m_state.contains(key);
            Problem problem = problemIn(m_state.value(key));
            if (finding.isProblem() && (!problem.isOpen || severity > problem.severity)) {
                news << subject;
                const bool isFlapping = problem.isFlapping || (isKnown && !problem.isOpen);
                problem = {severity, finding.nodes.isEmpty() ? finding.message.left(300) : QString(), true,
                           isFlapping};
                drafts[finding.kind].isFlapping |= isFlapping;
            }
            if (problem.isOpen) {
                problem.gone = {};
                m_state[key] = toJson(problem);
                seen << key;
            }
        }
        if (!news.isEmpty()) {
            Draft& draft = drafts[finding.kind];
            const bool namesSubject = !finding.nodes.isEmpty() || finding.subject == m_cluster;
            draft.severity = std::max(draft.severity, finding.severity);
            draft.lines << (namesSubject ? QString() : finding.subject + ": ") + finding.message
                        << finding.evidence << finding.advice;
            draft.lines.removeAll(QString());
            draft.nodes << (finding.nodes.isEmpty() ? QStringList() : news);
        }
    }
    return alertsOf(m_cluster, true, drafts);
}

QList<Alert> AlertState::endings(const QSet<QString>& seen, bool complete, const QDateTime& now)
{
    QMap<QString, Draft> drafts;
    for (const QString& key : complete ? m_state.keys() : QStringList()) {
        if (seen.contains(key)) {
            continue;
        }
        Problem problem = problemIn(m_state.value(key));
        problem.gone = problem.gone.isValid() ? problem.gone : now;
        const bool isCalm = problem.gone.secsTo(now) >= secondsOfCalm;
        if (problem.isOpen && (isCalm || !problem.isFlapping)) {
            Draft& draft = drafts[key.section(' ', 0, 0)];
            draft.severity = std::max(draft.severity, static_cast<Severity>(problem.severity));
            if (problem.message.isEmpty()) {
                draft.nodes << key.section(' ', 1);
            } else {
                draft.lines << "No longer so: " + problem.message;
            }
            problem.isOpen = false;
        }
        m_state.insert(key, isCalm ? QJsonValue::Undefined : toJson(problem));
    }
    return alertsOf(m_cluster, false, drafts);
}

} // namespace hpcdeck::monitor
