#include "services/slurm/runs/output_path.h"

#include "services/slurm/host_list.h"

#include <QRegularExpression>

namespace hpcdeck::slurm {
namespace {

// Empty for a letter that stands for nothing.
std::optional<QString> fillingFor(QChar letter, int width, const Run& run, const OutputPlace& place)
{
    constexpr auto noTask = "4294967294";
    const auto padded = [width](const QString& number) { return number.rightJustified(width, '0'); };
    const bool isTask = !run.arrayId().isEmpty();
    const QString task = isTask ? run.id.section('_', 1) : noTask;
    switch (letter.toLatin1()) {
    case 'A': return padded(isTask ? run.arrayId() : QString::number(run.number));
    case 'a': return padded(task);
    case 'b': return padded(task.right(1));
    case 'j':
    case 'J': return padded(QString::number(run.number));
    case 'n':
    case 't': return padded("0");
    case 's': return "batch";
    case 'N': return (place.host.isEmpty() ? hostsIn(run.nodeList).value(0) : place.host).section('.', 0, 0);
    case 'u': return run.user;
    case 'x': return run.name;
    case '%': return "%";
    default: return std::nullopt;
    }
}

QString filledIn(QString pattern, const Run& run, const OutputPlace& place)
{
    constexpr int widestPadding = 10;
    if (pattern.contains('\\')) {
        return pattern.remove('\\');
    }
    static const QRegularExpression symbol(R"(%(\d{0,3})(.))");
    QString path;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : symbol.globalMatch(pattern)) {
        const int width = std::min(match.captured(1).toInt(), widestPadding);
        path += pattern.sliced(done, match.capturedStart() - done);
        path += fillingFor(match.captured(2).front(), width, run, place).value_or(match.captured());
        done = match.capturedEnd();
    }
    return path + pattern.sliced(done);
}

} // namespace

QString outputPathOf(const QString& pattern, const Run& run, const OutputPlace& place)
{
    // Older releases name that file for a task of an array too, which writes to another.
    const QString plainDefault = place.folder + "/slurm-" + QString::number(run.number) + ".out";
    if (pattern.isEmpty() || pattern == plainDefault) {
        return place.folder +
               filledIn(run.arrayId().isEmpty() ? "/slurm-%j.out" : "/slurm-%A_%a.out", run, place);
    }
    return (pattern.startsWith('/') ? QString() : place.folder + '/') + filledIn(pattern, run, place);
}

} // namespace hpcdeck::slurm
