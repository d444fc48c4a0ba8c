#include "services/store/packed_runs.h"

#include <QDataStream>
#include <QHash>
#include <QIODevice>

namespace hpcdeck::store {
namespace {

// A text is written once, and each run has its place in the list. So like texts share their memory when read.
void forEachText(auto& run, const auto& visit)
{
    for (auto* text : {&run.id, &run.name, &run.user, &run.account, &run.partition, &run.qos, &run.state,
                       &run.nodeList, &run.outputPath, &run.errorPath}) {
        visit(*text);
    }
}

void forEachNumber(auto& run, const auto& visit)
{
    for (auto* large : {&run.number, &run.memoryMb, &run.submitted, &run.eligible, &run.start, &run.end,
                        &run.elapsed, &run.limit, &run.cancelledBy, &run.used.memoryKb}) {
        visit(*large);
    }
    for (auto* small : {&run.nodes, &run.cpus, &run.gpus, &run.exit.code, &run.exit.signal}) {
        visit(*small);
    }
    visit(run.used.cpuSeconds);
    visit(run.wasOnlySeen);
}

} // namespace

QByteArray packRuns(const QList<slurm::Run>& runs)
{
    QStringList texts;
    QHash<QString, qint32> places;
    QByteArray rows;
    QDataStream rowStream(&rows, QIODevice::WriteOnly);
    for (const slurm::Run& run : runs) {
        forEachText(run, [&](const QString& text) {
            if (!places.contains(text)) {
                places[text] = static_cast<qint32>(texts.size());
                texts << text;
            }
            rowStream << places.value(text);
        });
        forEachNumber(run, [&](auto number) { rowStream << number; });
    }

    QByteArray head;
    QDataStream headStream(&head, QIODevice::WriteOnly);
    headStream.setVersion(QDataStream::Qt_6_0);
    headStream << texts;
    constexpr int quickest = 1;
    return qCompress(head + rows, quickest);
}

std::optional<QList<slurm::Run>> unpackRuns(const QByteArray& bytes)
{
    QDataStream stream(qUncompress(bytes));
    stream.setVersion(QDataStream::Qt_6_0);
    QStringList texts;
    stream >> texts;

    QList<slurm::Run> runs;
    while (!stream.atEnd() && stream.status() == QDataStream::Ok) {
        slurm::Run& run = runs.emplace_back();
        forEachText(run, [&](QString& text) {
            qint32 place = 0;
            stream >> place;
            text = texts.value(place);
        });
        forEachNumber(run, [&](auto& number) { stream >> number; });
    }
    return stream.status() == QDataStream::Ok ? std::optional(runs) : std::nullopt;
}

} // namespace hpcdeck::store
