#pragma once

#include "models/tables/table.h"
#include "services/slurm/runs/run.h"

// What the tables of ended jobs and of use, and a job's page, show alike.
namespace hpcdeck::tables {

// Invalid for 0.
QDateTime timeAt(qint64 secondsSinceEpoch);

Cell stateCell(const QString& state);
// "37%", with its bar.
Cell percentCell(std::optional<double> share);
Cell spanCell(std::optional<qint64> seconds);

// Empty where it has none of its own, or that is not known.
std::optional<int> exitCodeOf(const slurm::Run& run);
void writeRun(const slurm::Run& run, QByteArray& text);
QJsonObject runJson(const slurm::Run& run);

Link linkToJob(const QString& key, const QString& title);

} // namespace hpcdeck::tables
