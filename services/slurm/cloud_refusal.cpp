#include "services/slurm/cloud_refusal.h"

#include <QRegularExpression>

namespace hpcdeck::slurm {

QString CloudRefusal::sentenceAbout(const QString& nodes) const
{
    return "The cloud " + cause + " for " + nodes + (code.isEmpty() ? "" : " (" + code + ')') + '.';
}

std::optional<CloudRefusal> cloudRefusalIn(const QString& reason)
{
    using Pattern = QRegularExpression;
    static const Pattern written(R"(\A(?:\(Code:([\w.]+)\)|GCP (?:TPU )?Error: (?:([A-Z_]+):)?))");
    static const Pattern quota("quota|(Vcpu|Instance)LimitExceeded|CountExceeded",
                               Pattern::CaseInsensitiveOption);
    static const Pattern capacity("capacity|RESOURCE_POOL_EXHAUSTED|enough resources",
                                  Pattern::CaseInsensitiveOption);
    const QRegularExpressionMatch match = written.match(reason);
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    const QString code = match.captured(1) + match.captured(2);
    // ParallelCluster speaks of capacity after a quota's code too.
    if (reason.contains(quota)) {
        return CloudRefusal{"has no quota left", code,
                            "The account's quota is used up. Ask the cloud for more, or run fewer nodes."};
    }
    if (reason.contains(capacity)) {
        return CloudRefusal{"has no capacity", code,
                            "The cloud has no free machine of that type. The cluster tries again by itself. "
                            "If it lasts, give the partition another type or zone."};
    }
    return CloudRefusal{"has refused the order", code,
                        "The cloud did not start the nodes. The ResumeProgram's log has its whole answer."};
}

QString powerHoldIn(const QString& reason)
{
    constexpr QStringView mark = u"Power saving: ";
    return reason.startsWith(mark) ? reason.sliced(mark.size()) : QString();
}

} // namespace hpcdeck::slurm
