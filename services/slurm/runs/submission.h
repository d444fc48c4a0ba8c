#pragma once

#include <QStringList>

// Where a job was told to write, as far as its submission shows. Before Slurm 24.05 the database has no more.
namespace hpcdeck::slurm {

struct Submission {
    QString commandLine; // Its words are joined by blanks, and their quotes are gone.
    QString script;      // Empty where the database keeps none.
    QString jobName;
};

struct OutputGuess {
    QStringList patterns; // The likeliest first. An empty one is Slurm's default.
    // There is one, and it is on the command line, which not even SBATCH_OUTPUT overrides.
    bool isCertain = false;
};

enum class Stream { Output, Errors };
OutputGuess guessOutput(Stream stream, const Submission& submission);

} // namespace hpcdeck::slurm
