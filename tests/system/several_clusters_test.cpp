#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

namespace hpcdeck {

// One login host, and two controllers that share a slurmdbd.
class SeveralClustersTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    QStringList attach(const QString& name)
    {
        return {"attach", name, "--vault-ref", m_box.cluster("c").credentialsRef};
    }
    static void setInProfile(const QString& clusters)
    {
        asRoot("c", "echo export SLURM_CLUSTERS=" + clusters + " >/etc/profile.d/slurm.sh");
    }
    static QStringList jobsOn(const QString& name) { return each(json({"jobs", name}), "name"); }

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("HPCDECK_NODE_PACKAGES", "slurmdbd,mariadb-server");
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=1", "--yes"});
        asRoot("c", R"(set -e
setsid --wait service mariadb start >/dev/null 2>&1
mariadb -e "CREATE DATABASE slurm_acct_db; GRANT ALL ON *.* TO slurm@localhost IDENTIFIED VIA unix_socket"
cd /etc/slurm
printf '%s\n' DbdHost=simpl-head SlurmUser=slurm StorageType=accounting_storage/mysql StorageUser=slurm \
  PidFile=/tmp/slurmdbd.pid | install -o slurm -m 600 /dev/stdin slurmdbd.conf
printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=simpl-head >>slurm.conf
runuser -u slurm -- /usr/sbin/slurmdbd
timeout 90 sh -c 'until sacctmgr show cluster; do sleep 0.5; done' >/dev/null 2>&1
service slurmctld restart
install -d -o slurm /var/lib/slurm/far
{
  grep -Ev '^(ClusterName|StateSaveLocation|SlurmctldPidFile|SlurmctldParameters|MaxNodeCount)' slurm.conf
  printf '%s\n' ClusterName=far StateSaveLocation=/var/lib/slurm/far SlurmctldPidFile=/tmp/far.pid \
    SlurmctldPort=7817 SlurmdTimeout=0 'NodeName=far1 NodeAddr=127.0.0.9 RealMemory=99999 State=IDLE'
} >far.conf
slurmctld -f /etc/slurm/far.conf
timeout 90 sh -c 'until sinfo -M far && sinfo; do sleep 0.5; done' >/dev/null 2>&1
sbatch --hold -D /tmp -J near --wrap true
sbatch --hold -D /tmp -J far -M far --wrap true)");
    }

    void attachFollowsTheLoginAndEarlierClustersKeepTheirs()
    {
        setInProfile("far");
        VERIFY_HAS(cli(attach("far")).err, "It is Slurm's cluster far.");
        QCOMPARE(jobsOn("far"), QStringList("far"));
        QCOMPARE(each(json({"nodes", "far"}), "name"), QStringList("far1"));
        QCOMPARE(jobsOn("c"), QStringList("near"));
    }

    // The two jobs have the same id.
    void anActionThroughSudoGoesThereToo()
    {
        must({"job", "cancel", "far", "1", "--yes"});
        QCOMPARE(jobsOn("far"), QStringList());
        QCOMPARE(jobsOn("c"), QStringList("near"));
        must({"partition", "down", "far", "main", "--yes"});
        QCOMPARE(json({"partitions", "c"})[0]["state"], "UP");
    }

    void aSettingPicksAnother()
    {
        must({"set", "--cluster", "far", "slurm_cluster", "nosuch"});
        VERIFY_HAS(must({"jobs", "far"}, 1), "slurm_cluster");
        must({"set", "--cluster", "far", "slurm_cluster", ""});
        QCOMPARE(jobsOn("far"), QStringList("near"));
    }

    void aLoginThatNamesSeveralIsAskedWhich()
    {
        setInProfile("all");
        VERIFY_HAS(must(attach("any"), 2), "--slurm-cluster");
        must(attach("any") + QStringList{"--slurm-cluster", "far"});
        QCOMPARE(each(json({"nodes", "any"}), "name"), QStringList("far1"));
    }
};

SUITE(SeveralClustersTest, "several_clusters")

} // namespace hpcdeck

#include "several_clusters_test.moc"
