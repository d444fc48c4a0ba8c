#include "services/store/packed_runs.h"

#include <QDataStream>
#include <QHash>
#include <QIODevice>

namespace hpcdeck::store {
namespace {

// It leads the layout of store format 5. That of format 4 starts with its count of texts.
constexpr qint32 layoutMark = -5;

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

void forEachNumberOfFormat5(auto& run, const auto& visit)
{
    visit(run.cpusAsked);
    visit(run.memoryAskedMb);
    visit(run.beforeResize);
    visit(run.exit.mayBeCut);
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
        const auto write = [&](auto number) { rowStream << number; };
        forEachNumber(run, write);
        forEachNumberOfFormat5(run, write);
    }

    QByteArray head;
    QDataStream headStream(&head, QIODevice::WriteOnly);
    headStream.setVersion(QDataStream::Qt_6_0);
    headStream << layoutMark << texts;
    constexpr int quickest = 1;
    return qCompress(head + rows, quickest);
}

std::optional<QList<slurm::Run>> unpackRuns(const QByteArray& bytes)
{
    QDataStream stream(qUncompress(bytes));
    stream.setVersion(QDataStream::Qt_6_0);
    qint32 mark = 0;
    stream >> mark;
    if (mark != layoutMark) {
        stream.device()->seek(0);
    }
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
        const auto read = [&](auto& number) { stream >> number; };
        forEachNumber(run, read);
        if (mark == layoutMark) {
            forEachNumberOfFormat5(run, read);
        } else {
            // Only the controller tells a path, and its codes are whole.
            const bool isLow = run.exit.code > 0 && run.exit.code < slurm::Exit::cutOff;
            run.exit.mayBeCut = isLow && run.outputPath.isEmpty();
        }
    }
    return stream.status() == QDataStream::Ok ? std::optional(runs) : std::nullopt;
}

} // namespace hpcdeck::store
