#include "history_bench.h"

#include "measure.h"
#include "services/core/text.h"
#include "services/slurm/runs/sacct.h"
#include "tests/support/sandbox.h"

#include <QCoreApplication>

namespace hpcdeck {
namespace {

// Copies of one real job and its step, over the last 29 days, with other owners, lengths and ends.
constexpr auto copiesScript = R"sh(
sbatch --wait -D /tmp -o /tmp/out --wrap 'sleep 1' >/dev/null
until sacct -n -j 1.batch -o state | grep -q COMPLETED; do sleep 0.2; done
mariadb slurm_acct_db <<'END'
CREATE TABLE jobs AS SELECT job.*, seq FROM simpl_job_table job, seq_1_to_100000;
UPDATE jobs SET job_db_inx = seq + 1000, id_job = seq + 1000, id_user = 2000 + seq % 2,
  job_name = concat('run-', seq % 700), time_end = unix_timestamp() - 2505600 + seq * 25,
  time_start = time_end - crc32(seq) % 7200, time_submit = time_start - crc32(seq + 1) % 900,
  time_eligible = time_submit, state = if(seq % 9 = 0, 5, 3), exit_code = if(seq % 9 = 0, 256, 0);
CREATE TABLE steps AS SELECT step.*, seq, job.time_start AS first, job.time_end AS last FROM simpl_step_table step, jobs job;
UPDATE steps SET job_db_inx = seq + 1000, time_start = first, time_end = last, user_sec = (last - first) * (seq % 10) / 10;
ALTER TABLE jobs DROP seq;
ALTER TABLE steps DROP seq, DROP first, DROP last;
INSERT INTO simpl_job_table SELECT * FROM jobs;
INSERT INTO simpl_step_table SELECT * FROM steps;
END
)sh";

void benchLoads(Sandbox& box, const Command& ssh)
{
    const qint64 now = QDateTime::currentSecsSinceEpoch();
    Command sacct = ssh;
    sacct.arguments << "TZ=UTC0 SLURM_TIME_FORMAT=%s sacct -a -D -n " +
                           shellCommand(slurm::endedBetween(now - 2'592'000, now) + slurm::runFormat("|"));
    const Command history = hpcdeckCommand({"history", "big", "--since", "30d", "--json"});

    QList<double> first;
    QList<double> peer;
    for (int round = 0; round < 3; ++round) {
        box.services().database.query("DELETE FROM ended_jobs");
        peer << timeOf([&] { must(sacct); });
        first << timeOf([&] { must(history); });
    }
    std::sort(first.begin(), first.end());
    std::sort(peer.begin(), peer.end());
    const double later = race({history}, 3).first();
    const qint64 bytes =
        box.services().database.query("SELECT sum(length(runs)) FROM ended_jobs")[0][0].toLongLong();
    report("history --json, of " + grouped(must(history).count("\"run\":")), seconds(first[1]));
    report("  against sacct over ssh", ratio(first[1], peer[1]) + " of " + seconds(peer[1]));
    report("  a later one", ratio(later, peer[1]) + " of that, " + seconds(later));
    report("  in the store", grouped(bytes) + " bytes");
}

void benchLogs()
{
    QList<Command> commands;
    for (const char* size : {"300K", "5G"}) {
        const QString job = asConsumer("host", QString("sbatch --parsable --wait --open-mode append --wrap "
                                                       "'truncate -s %1 /dev/stdout; seq 50000'")
                                                   .arg(size));
        commands << hpcdeckCommand({"job", "output", "host", job});
    }
    const QList<double> times = race(commands, 7);
    report("the end of a 5 GB log", seconds(times[1]) + ", " + ratio(times[1], times[0]) + " of a small one");
}

} // namespace

void benchHistory()
{
    Sandbox box;
    must({"create", "host", "--provider", "local", "--var", "compute_node_count=1", "--var",
          "accounting=true", "--yes"});
    asRoot("host", copiesScript);
    const QString config = sshConfigFor(box, "host");
    must({"attach", "big", "big", "-F", config});
    benchLoads(box, {"ssh", {"-F", config, "big"}});

    // The window must watch the one cluster alone.
    Command attach = hpcdeckCommand({"attach", "big", "big", "-F", config});
    Command window{QCoreApplication::applicationFilePath(), {"probe", "history"}};
    for (Command* command : {&attach, &window}) {
        command->environment.insert("HPCDECK_HOME", box.path("watcher"));
    }
    must(attach);
    report("  in the window", must(window).trimmed());
    benchLogs();
}

} // namespace hpcdeck
