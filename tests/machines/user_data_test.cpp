#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/tofu/tofu.h"
#include "tests/support/ovh_stand_in.h"
#include "tests/support/suites.h"

#include <QLibraryInfo>

namespace hpcdeck {

// A head and a compute node, as virtual machines that boot the user data of a cloud's. It takes no provider.
class UserDataTest : public QObject {
    Q_OBJECT

    static constexpr auto node = "simpl-compute-1";

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};
    OvhStandIn m_cloud{m_box, "virtual"};

    QString plainTofu(const QStringList& arguments)
    {
        return must(Command{tofu::tofuProgram(), arguments, m_box.path("root")});
    }

private Q_SLOTS:
    void initTestCase()
    {
        const QJsonObject userData = userDataOfCloud(m_box.path("root"));
        const auto machine = [&](const QString& role, const QString& name, const QString& flavor, int host) {
            return QJsonObject{{"name", name},
                               {"flavor", flavor},
                               {"cidr", "192.168.100.0/24"},
                               {"address", QString("192.168.100.%1").arg(host)},
                               {"user_data", userData[role].toString() + "hostname: " + name + '\n'}};
        };
        QJsonObject head = machine("head", "simpl-head", "d2-2", 50);
        head["public_address"] = "127.0.9.1";
        head["volume"] = "11111111-2222-3333-4444-555555555555";
        m_cloud.steer("boot", head);
        m_cloud.steer("boot", machine("compute", node, "t0-2", 60));
        plainTofu({"apply", "-auto-approve"});
        must({"adopt", "c", m_box.path("root"), "--yes"});
        QVERIFY(eventually([] { return each(json({"nodes", "c"}), "state") == QStringList("IDLE"); }, 120));
    }

    void aPlainSrunStartsOneMpiJobFromNfs()
    {
        QCOMPARE(asConsumer("c", buildRanks() + " && srun findmnt -no FSTYPE /home && srun -n2 ./ranks"),
                 "nfs4\n2 ranks: simpl-compute-1 simpl-compute-1");
    }

    void aJobIsKeptToItsMemoryItsCpusAndItsGpus()
    {
        QCOMPARE(asConsumer("c", "srun nproc"), "1");
        QCOMPARE(defaultJobMemoryMb("c"), 819);
        VERIFY_HAS(
            must({"ssh", "c", "--", "srun --mem=50 dd if=/dev/zero of=/dev/null bs=200M count=1 || exit 9"},
                 9),
            "Out Of Memory");
        QCOMPARE(json({"nodes", "c"})[0]["gpus"], 1);
        // With no driver, a job that may open the device learns that there is none.
        const QString open = " sh -c 'cat /dev/nvidia0 2>&1; true'";
        VERIFY_HAS(asConsumer("c", "srun --gpus=1" + open), "No such device");
        VERIFY_HAS(asConsumer("c", "srun" + open), "Operation not permitted");
    }

    void daemonsComeBackAfterACrash()
    {
        // A crash loses Slurm's last five seconds, which would bring ended jobs back. This saves them.
        asRoot("c", "systemctl restart slurmctld");
        const QString crashAndAwait = R"(systemctl kill --signal=KILL --kill-whom=main %1
for unit in %1; do
  timeout 120 sh -c "until [ \$(systemctl show -P NRestarts $unit) -gt 0 ] && systemctl -q is-active $unit
    do sleep 1; done"
done)";
        asRoot("c", crashAndAwait.arg("munge slurmctld"));
        asRoot("c", crashAndAwait.arg("munge slurmd"), node);
        QCOMPARE(asConsumer("c", "srun hostname"), node);
    }

    void aFullHomeIsAFindingAndStopsNeitherTheControllerNorARenewal()
    {
        QCOMPARE(json({"health", "c"}), QJsonArray());
        asConsumer(
            "c",
            "for size in 100M 1M 4K; do while fallocate -l $size $(mktemp ~/fill.XXXXXX); do :; done; done; "
            "! echo more >>ranks.c.new");
        QCOMPARE(each(json({"health", "c"}, 3), "kind"), QStringList("home-full"));
        asConsumer("c", "sbatch --wait -o /dev/null --wrap true");
        QCOMPARE(json({"rotate", "c", "--consent", "clear-state", "--yes"})[0]["version"], 2);
        asConsumer("c", "rm fill.*");
        QCOMPARE(json({"health", "c", "--check-nodes"}), QJsonArray());
    }

    void keysAndUsersChangeUnderSystemdToo()
    {
        asConsumer("c", "sbatch --no-requeue --wrap 'sleep 9999'");
        must({"user", "add", "c", "bob", "--consent", "clear-state", "--yes"});
        must({"rotate", "c", "--what", "admin-key,host-keys,munge", "--consent", "clear-state", "--yes"});
        QCOMPARE(asRoot("c", "squeue -h -o %T; cd /home/bob; sudo -u bob srun id -un"), "RUNNING\nbob");
        QCOMPARE(each(json({"audit", "c"}), "kind"), QStringList(3, "last-login"));
    }

    void eachHomeHasItsQuota()
    {
        const QString fill = "sudo -u %1 sh -c 'fallocate -l 1100M /home/%1/large 2>&1; rm /home/%1/large'";
        const QString quota =
            "sed -i 's/^HOME_QUOTA_GB=.*/HOME_QUOTA_GB=%1/' /etc/hpc/settings; bash /etc/hpc/setup.sh";
        asRoot("c", quota.arg("1"));
        must({"user", "add", "c", "cy", "--consent", "clear-state", "--yes"});
        VERIFY_HAS(asRoot("c", fill.arg("bob")), "quota exceeded");
        VERIFY_HAS(asRoot("c", fill.arg("cy"), node), "quota exceeded");
        QCOMPARE(json({"users", "c", "user:cy"})[0]["quota_mb"], 1024);
        asRoot("c", quota.arg(""));
        QCOMPARE(asRoot("c", fill.arg("bob")), "");
    }

    // The machine has no Qt, so hpcdeck takes its libraries along.
    void theWatchRunsAsAUsersService()
    {
        const QString pack =
            R"sh(set -e; mkdir -p "$0/lib/sqldrivers"; cd "$0"; cp "$1" "$2" .; cp "$3" lib/sqldrivers
ldd "$1" "$3" | awk '$2 == "=>" && $1 !~ /^lib(c|m|resolv)\.so/ { print $3 }' | sort -u | xargs cp -t lib
tar -cz .)sh";
        Command send =
            hpcdeckCommand({"ssh", "c", "--admin", "--", "mkdir -p .local/bin own && tar -xzC own"});
        send.input = run({"bash",
                          {"-c", pack, m_box.path("pack"), send.program,
                           fixture("../../resources/systemd/hpcdeck-watch.service"),
                           QLibraryInfo::path(QLibraryInfo::PluginsPath) + "/sqldrivers/libqsqlite.so"}})
                         .out;
        must(send);
        const QString script = R"sh(set -e
printf '#!/bin/sh\nQT_PLUGIN_PATH=~/own/lib exec ld.so --library-path ~/own/lib ~/own/hpcdeck "$@"\n' |
  install /dev/stdin .local/bin/hpcdeck
install -D own/hpcdeck-watch.service .config/systemd/user/hpcdeck-watch.service
ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519; cp .ssh/id_ed25519.pub .ssh/authorized_keys
ssh-keyscan localhost >.ssh/known_hosts
.local/bin/hpcdeck attach own localhost >&2
.local/bin/hpcdeck set alert_command 'cat >>~/alerts'
sudo scontrol update NodeName=simpl-compute-1 State=DRAIN Reason=fan
export XDG_RUNTIME_DIR=/run/own
sudo systemd-run -q -p User=simpladmin -p Delegate=yes -p RuntimeDirectory=own -p Type=notify \
  -E XDG_RUNTIME_DIR=/run/own /usr/lib/systemd/systemd --user
systemctl --user -q enable --now hpcdeck-watch
timeout 120 sh -c 'until [ -s alerts ]; do sleep 1; done'
systemctl --user kill --signal=KILL --kill-whom=main hpcdeck-watch
sudo scontrol update NodeName=simpl-compute-1 State=RESUME
timeout 180 sh -c 'until grep -q ended alerts; do sleep 1; done'
systemctl --user show -P NRestarts hpcdeck-watch
systemctl --user stop hpcdeck-watch
systemctl --user show -P Result hpcdeck-watch
grep -o '"kind":"drained".*"state":"[a-z]*"' alerts | cut -d'"' -f12)sh";
        QCOMPARE(must({"ssh", "c", "--admin", "--", script}), "1\nsuccess\nbegan\nended\n");

        // The node has the same home over NFS.
        VERIFY_HAS(asRoot("c", "sudo -i -u simpladmin .local/bin/hpcdeck list 2>&1 || true", node),
                   "are in use on simpl-head");
    }
};

SUITE(UserDataTest, "user_data")

} // namespace hpcdeck

#include "user_data_test.moc"
