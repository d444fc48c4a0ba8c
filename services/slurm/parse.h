#pragma once

#include "services/slurm/snapshot.h"

// Slurm's text as values. Times are read as UTC, which is what the query asks for. The results point into the text.
namespace hpcdeck {

QList<Node> parseNodes(QByteArrayView text);
QList<Partition> parsePartitions(QByteArrayView text);
QList<Reservation> parseReservations(QByteArrayView text);

// squeue's format for parseJobs. A job's name can hold anything, so `separator` has to be unguessable.
QByteArray jobFormat(const QByteArray& separator);
QList<Job> parseJobs(QByteArrayView text, const QByteArray& separator);

// The GPUs in a GRES list such as "gpu:a100:2(S:2,7),vis:no_consume:1"; empty where it has none.
std::optional<int> gpusInGres(std::string_view gres);
// The same for a TRES list such as "cpu=8,gres/gpu=8,gres/gpu:a100=8".
std::optional<int> gpusInTres(std::string_view tres);
// How many tasks an id such as "12_[5-999%4]" stands for.
qint64 tasksInJobId(const QString& id);

} // namespace hpcdeck
