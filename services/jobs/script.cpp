#include "services/jobs/script.h"

#include "services/jobs/output_file.h"
#include "services/slurm/records.h"
#include "services/slurm/runs/field_reader.h"
#include "services/slurm/runs/output_path.h"
#include "services/slurm/runs/sacct.h"

namespace hpcdeck::jobs {
namespace {

// For an array, its first task stands in where `orTask` allows that.
const slurm::Run& runOf(const JobRecord& jobRecord, bool orTask)
{
    if (jobRecord.run) {
        return *jobRecord.run;
    }
    if (!orTask) {
        throw Error::input("Job " + jobRecord.name.id + " has several tasks, each with its own output.", {},
                           "Choose one, such as " + jobRecord.tasks.first().id.section('[', 0, 0) +
                               (jobRecord.tasks.first().id.contains('[') ? "1." : "."));
    }
    return jobRecord.tasks.first();
}

const slurm::Remembered* onController(const slurm::Run& run, const JobRecord& jobRecord)
{
    const QList<slurm::Remembered>& jobs = jobRecord.controller.jobs;
    const auto found = std::find_if(jobs.begin(), jobs.end(), [&](const slurm::Remembered& job) {
        return job.run.number == run.number && job.run.user == run.user && job.run.name == run.name;
    });
    return found != jobs.end() ? &*found : nullptr;
}

Error notABatchJob(const slurm::Run& run)
{
    return {"Job " + run.id + " has no script, and no file of output.",
            "It was started with srun or salloc, which write to their terminal.",
            {}};
}

// Empty where the database has none. sacct prints it below a heading:
//     Batch Script for 12
//     --------------------------------------------------------------------------------
QString recordedScript(const slurm::Run& run, const Reader& reader)
{
    const QStringList sacct =
        QStringList{"sacct", "-B"} + slurm::runsOfJob(QString::number(run.number), run.submitted);
    const slurm::Parts parts = reader.ask(reader.partAsOperator("script", sacct));
    if (parts["script"].timedOut()) {
        throw slurm::databaseFailure(parts["script"]);
    }
    const QString script =
        QString::fromUtf8(parts["script"].out).section('\n', 2).section("\nBatch Script for ", 0, 0);
    return script.startsWith("#!") ? script.chopped(script.endsWith("\n\n") ? 1 : 0) : QString();
}

// Quotes and the environment are not recorded, so a guess counts only where the file bears it out.
QString provenPath(const slurm::OutputGuess& guess, const QString& folder, const slurm::Run& run,
                   const Reader& reader)
{
    QStringList paths;
    for (const QString& pattern : guess.patterns) {
        paths << slurm::outputPathOf(pattern, run, {folder});
        if (guess.isCertain || OutputFile(run, paths.last()).wasWrittenDuringRun(reader)) {
            return paths.last();
        }
    }
    throw Error("It is not known where job " + run.id + " wrote its output.",
                "This version of Slurm does not record the output's path. hpcdeck worked out the possible "
                "paths from the submission, but none of those files was last written while the job ran.",
                "Look in " + folder + ". The job may have been given SBATCH_OUTPUT, or the file was moved.");
}

// From 24.05 on the database has the patterns. Before, they can only be read off the submission.
QString recordedPath(Stream stream, const slurm::Run& run, const Reader& reader)
{
    const bool hasPatterns = reader.ask("part fields sacct --helpformat")["fields"].out.contains("StdOut");
    const QByteArray separator = slurm::newSeparator();
    const QString format =
        QString("JobIDRaw,Submit,WorkDir,SubmitLine,") + (hasPatterns ? "StdOut,StdErr" : "UID,UID");
    const slurm::Parts parts =
        reader.ask(slurm::sacctPart("paths", slurm::runsOfJob(QString::number(run.number), run.submitted)
                                                 << "-X"
                                                 << "-p"
                                                 << "--delimiter=" + separator << "-o" << format));
    if (parts["paths"].status != 0) {
        throw slurm::databaseFailure(parts["paths"]);
    }

    slurm::FieldReader rows(parts["paths"].out, separator, "sacct");
    for (std::array<std::string_view, 6> fields; rows.next(fields);) {
        if (slurm::epochOf(fields[0]) != run.number || slurm::epochOf(fields[1]) != run.submitted) {
            continue;
        }
        const QString folder = slurm::textOf(fields[2]);
        if (!hasPatterns) {
            const slurm::Submission submission{slurm::textOf(fields[3]), recordedScript(run, reader),
                                               run.name};
            return provenPath(slurm::guessOutput(stream, submission), folder, run, reader);
        }
        const bool isOfErrors = stream == Stream::Errors && !fields[5].empty();
        return slurm::outputPathOf(slurm::textOf(fields[isOfErrors ? 5 : 4]), run, {folder});
    }
    return {};
}

} // namespace

QString readScript(const JobRecord& jobRecord, const Reader& reader)
{
    const slurm::Run& run = runOf(jobRecord, true);
    QString refusal;
    if (const slurm::Remembered* job = onController(run, jobRecord)) {
        if (!job->isBatch) {
            throw notABatchJob(run);
        }
        const QStringList words{"scontrol", "write", "batch_script", QString::number(run.number), "-"};
        const slurm::Parts parts = reader.ask(reader.partAsOperator("script", words));
        if (parts["script"].out.startsWith("#!")) {
            return QString::fromUtf8(parts["script"].out);
        }
        refusal = parts["script"].errors;
    }
    if (QString script = recordedScript(run, reader); !script.isEmpty()) {
        return script;
    }
    if (!refusal.isEmpty()) {
        throw Error("Slurm does not give this account the script of job " + run.id + '.', refusal,
                    "It is for the job's owner and for operators. Attach as one, or set this cluster's "
                    "actions to sudo.");
    }
    throw Error("The script of job " + run.id + " is gone, or not for this account.",
                "The controller keeps it for some minutes after the job's end.",
                "To keep the scripts of future jobs, add AccountingStoreFlags=job_script to slurm.conf.");
}

QString pathOf(Stream stream, const JobRecord& jobRecord, const Reader& reader)
{
    const slurm::Run& run = runOf(jobRecord, false);
    if (run.start == 0) {
        throw Error("Job " + run.id + (run.hasEnded() ? " never started" : " has not started yet") +
                        ", so it has no output.",
                    {}, {});
    }
    const slurm::Remembered* job = onController(run, jobRecord);
    const auto isBatchStep = [](const slurm::Step& step) { return step.id == u"batch"; };
    // After a resize, the script's step stays with the first run.
    const bool lacksBatchStep = !run.steps.isEmpty() && run.beforeResize == 0 &&
                                std::none_of(run.steps.begin(), run.steps.end(), isBatchStep);
    if (job != nullptr ? !job->isBatch : lacksBatchStep) {
        throw notABatchJob(run);
    }

    // A run that was requeued wrote to the same file as the next, unless that is named after its node.
    const slurm::Run& told = run.outputPath.isEmpty() && job != nullptr ? job->run : run;
    QString path = stream == Stream::Errors ? told.errorPath : told.outputPath;
    if (path.isEmpty() && jobRecord.records && jobRecord.records->hasAccounting) {
        path = recordedPath(stream, run, reader);
    }
    if (path.isEmpty()) {
        throw Error("It is not known where job " + run.id + " wrote its output.",
                    "The controller had forgotten the job before it could be asked.",
                    "By default that is slurm-" + run.id +
                        ".out, in the folder from which it was submitted.");
    }
    return path;
}

} // namespace hpcdeck::jobs
