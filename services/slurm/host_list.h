#pragma once

#include <QStringList>

namespace hpcdeck::slurm {

constexpr qsizetype mostHostNames = 200'000;

// "n[08-11,20],gpu[1-2]-ib" as its names. Throws where it is malformed, or would make more than
// mostHostNames.
QStringList expandHostList(const QString& list);

// The same for a list that Slurm gave, where one that cannot be read names none.
QStringList hostsIn(const QString& list);

// The names, sorted, as a short host list that every release of Slurm takes.
QString foldHostList(const QStringList& names);

// The same, cut after about `width` characters.
QString briefHostList(const QStringList& names, qsizetype width = 80);

} // namespace hpcdeck::slurm
