#include "app/commands/command.h"

#include "models/details/job_details.h"
#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/jobs/output_file.h"
#include "services/jobs/script.h"
#include "services/slurm/queries/head.h"

namespace hpcdeck::commands {
namespace {

using Show = std::function<int(const jobs::JobRecord&, const jobs::Reader&, cluster::LateLogin&, Context&)>;

// Declares the cluster and the job, and reads that before `show` runs.
void aboutOneJob(const Subcommand& command, const Show& show)
{
    const QString& name = command.cluster();
    const QString& id =
        command.text("ID", "The job, a task such as 12_5, or one run as `history --json` names it");
    command.runs([&name, &id, show](Context& context) {
        const jobs::JobName job = jobs::JobName::of(id);
        const Cluster cluster = context.services().store.cluster(name);
        cluster::LateLogin login(cluster, context.services());
        const jobs::Reader reader{cluster, context.services(), &login, context.console};
        return show(jobs::readJobRecord(job, reader), reader, login, context);
    });
}

QString pageAsText(const details::JobDetails& page)
{
    QStringList lines{printable(page.title) + " (" + page.state.text + ')', printable(page.story)};
    lines << page.hints;
    for (const details::DetailSection& section : page.sections) {
        qsizetype width = 0;
        for (const auto& field : section.fields) {
            width = std::max(width, field.first.size());
        }
        lines << QString() << section.title;
        for (const auto& [label, value] : section.fields) {
            lines << "  " + printable(label).leftJustified(width + 2) + printable(value);
        }
    }
    return lines.join('\n') + '\n';
}

// As much of the cluster as tells why the job waits, and what it costs.
slurm::SharedSnapshot snapshotFor(const jobs::JobRecord& jobRecord, const jobs::Reader& reader,
                                  cluster::LateLogin& login)
{
    const QString state = jobRecord.queued ? jobRecord.queued->run.state : QString();
    slurm::Queries queries =
        state == u"PENDING" || state == u"CONFIGURING" ? slurm::queries::essential() : slurm::Queries();
    if (reader.cluster.deployment.spec.isElastic() && !jobRecord.controller.failure) {
        queries = (queries.isEmpty() ? slurm::Queries{&slurm::queries::nodes()} : queries)
                  << &slurm::queries::head();
    }
    return queries.isEmpty() ? std::make_shared<slurm::Snapshot>()
                             : login.slurm(reader.progress).snapshot(reader.progress, queries);
}

int showPage(const jobs::JobRecord& jobRecord, const jobs::Reader& reader, cluster::LateLogin& login,
             Context& context)
{
    const slurm::SharedSnapshot snapshot = snapshotFor(jobRecord, reader, login);
    if (context.json) {
        context.print(details::jsonOf(jobRecord, *snapshot));
    } else {
        context.print(pageAsText(details::detailsOf(jobRecord, *snapshot)).toUtf8());
    }
    for (const QString& caveat : jobRecord.caveats()) {
        context.console.warn(caveat);
    }
    return jobRecord.controller.failure || (jobRecord.records && jobRecord.records->failure) ? Failed : Done;
}

// Prints whole lines, and keeps the rest until its end has come.
void printLines(QByteArray& unprinted, bool isAll, Context& context)
{
    const bool takesAll = isAll || unprinted.size() > jobs::OutputFile::bytesAtOnce;
    const qsizetype length = takesAll ? unprinted.size() : unprinted.lastIndexOf('\n') + 1;
    context.print(jobs::textOfOutput(unprinted.first(length)).toUtf8());
    unprinted.remove(0, length);
}

// Until the job has ended, where it `follows`.
void printOutput(jobs::OutputFile& file, const jobs::JobRecord& jobRecord, bool follows,
                 const jobs::Reader& reader, Context& context)
{
    QByteArray unprinted;
    bool isLast = !follows || jobRecord.hasEnded();
    for (int round = 0;; ++round) {
        const jobs::OutputFile::Piece piece = file.readOn(reader);
        if (!piece.continues && piece.from > 0) {
            context.console.warn("What comes before byte " + grouped(piece.from) + " of " + file.path() +
                                 " is left out.");
        }
        unprinted = piece.continues ? unprinted + piece.bytes : piece.bytes;
        printLines(unprinted, isLast, context);
        if (isLast) {
            return;
        }
        reader.progress.pause(std::chrono::seconds(1));
        // The controller is asked less often than the file.
        if (round % 5 == 4) {
            const jobs::JobName name{jobRecord.name.id, jobRecord.run.value().submitted};
            const jobs::JobRecord now = jobs::jobRecordOf(name, jobs::askController(name, reader), {});
            isLast = !now.controller.failure && now.hasEnded();
        }
    }
}

void addJobOutput(const Subcommand& group)
{
    const Subcommand command =
        group.add("output", "Print the end of a job's output", "job output lab 1234 --follow");
    const bool& follows = command.flag("-f,--follow", "Keep printing new output until the job has ended");
    const bool& errors =
        command.flag("--errors", "Print its standard error, if that goes to a separate file");
    const QString& search = command.text(
        "--search", "Search the whole file, and print the lines that contain this text, ignoring case");
    aboutOneJob(command, [&](const jobs::JobRecord& jobRecord, const jobs::Reader& reader,
                             cluster::LateLogin&, Context& context) {
        const QString path =
            jobs::pathOf(errors ? jobs::Stream::Errors : jobs::Stream::Output, jobRecord, reader);
        jobs::OutputFile file(jobRecord.run.value(), path);
        if (search.isEmpty()) {
            printOutput(file, jobRecord, follows, reader, context);
            return Done;
        }
        const QByteArray lines = file.search(search, reader);
        context.print(jobs::textOfOutput(lines).toUtf8());
        if (lines.count('\n') >= jobs::OutputFile::mostMatches) {
            context.console.warn("These are only the last " + grouped(jobs::OutputFile::mostMatches) +
                                 " that match.");
        }
        return Done;
    });
}

} // namespace

void addJobPage(const Subcommand& root)
{
    const Subcommand group = root.below("job");
    aboutOneJob(
        group.add("show", "Say what became of a job, or why it waits", "job show lab 1234").reports(false),
        showPage);
    addJobOutput(group);
    aboutOneJob(group.add("script", "Print a job's script", "job script lab 1234"),
                [](const jobs::JobRecord& jobRecord, const jobs::Reader& reader, cluster::LateLogin&,
                   Context& context) {
                    // Its tabs stay, as it may be run again.
                    QStringList pieces = jobs::readScript(jobRecord, reader).split('\t');
                    std::transform(pieces.begin(), pieces.end(), pieces.begin(), printableLines);
                    context.print(pieces.join('\t').toUtf8());
                    return Done;
                });
}

} // namespace hpcdeck::commands
