#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include <QJsonDocument>

namespace hpcdeck {

class PolicyTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static QString act(const QStringList& words, int exitCode = 0)
    {
        const Output output = cli(words + QStringList("--yes"));
        if (output.exitCode != exitCode) {
            throw Error(QString("It ended with %1.").arg(output.exitCode), output.err, {});
        }
        return output.err;
    }
    // All that the database has, in sacctmgr's own words.
    static QString database()
    {
        return asRoot("c", R"sh(show() { sacctmgr -nP show "$@" | sort; }
show assoc WOPLimits format=Account,User,Partition,ParentName,Share,Priority,GrpJobs,GrpSubmit,GrpTRES,\
GrpTRESMins,GrpTRESRunMins,GrpWall,MaxJobs,MaxSubmit,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,QOS,DefaultQOS
show user format=User,DefaultAccount,AdminLevel
show qos)sh");
    }
    static QString associationsOf(const QString& user)
    {
        return asRoot("c", "sacctmgr -nP show user WithAssoc format=Account,DefaultAccount name=" + user +
                               " | sort | xargs");
    }
    static QString submitAs(const QString& user, const QString& options = {})
    {
        return asRoot("c", "sudo -u " + user +
                               " sbatch --parsable -D /tmp -o /dev/null --mem=10 --wrap 'sleep 999' " +
                               options);
    }
    static bool isListedAs(const QString& job, const QString& line)
    {
        return eventually([&] { return asRoot("c", "squeue -h -o '%T %r' -j " + job) == line; }, 90);
    }
    static void emptyTheQueue()
    {
        asRoot("c", "scancel -p cpu; while sacct -a -X -n -P -o End | grep -q Unknown; do sleep 0.2; done");
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "compute_node_count=0", "--var",
              "node_groups={ cpu = { count = 1, price_per_hour = 3600 } }", "--yes"});
    }

    void aNewClusterEnforcesLimitsAndWeighsFairShare()
    {
        const QString review =
            act({"assoc", "add", "c", "Physics", "FAIRSHARE=6", "grptres=cpu=8, mem=1.5GB"});
        VERIFY_HAS(review, "physics would be entitled to 75% of the cluster");
        VERIFY_HAS(review, "main would be entitled to 13% of the cluster, down from 50%");
        QVERIFY(!review.contains("Warning"));
        QCOMPARE(asRoot("c", "sacctmgr -nP show assoc account=physics format=Share,GrpTRES")
                     .replace("1.50G", "1536M"),
                 "6|cpu=8,mem=1536M");
        QCOMPARE(each(json({"limits", "c", "account:physics"}), "enforced"), QStringList(2, "true"));
        VERIFY_HAS(asRoot("c", "sprio -w"), "10000");
    }

    void eachKeyIsSetAndUndone()
    {
        const QString before = database();
        const QList<QStringList> actions{
            {"qos", "add", "c", "Short", "Priority=5", "MaxJobsPU=2", "MaxSubmitPU=3", "MaxTRESPU=cpu=4",
             "MaxJobsPA=5", "MaxSubmitPA=6", "MaxTRESPA=node=7", "MinTRES=cpu=1", "MaxWall=90m",
             "UsageFactor=0.5", "Flags=DenyOnLimit,NoDecay", "Description=A <b>$(id)</b>; é"},
            {"qos", "set", "c", "short", "Priority=none", "Flags=-NoDecay",
             "UsageFactor=", "MaxTRESPU=mem=2G", "Preempt=normal", "PreemptMode=requeue"},
            {"assoc", "add", "c", "optics", "Parent=Physics", "QOS+=short", "DefaultQOS=short",
             "Organization=Uni"},
            {"assoc", "add", "c", "optics/simpl_user", "MaxJobs=1", "DefaultAccount=optics",
             "AdminLevel=operator"},
            {"assoc", "set", "c", "optics/simpl_user", "MaxJobs=-1", "MaxSubmit=3", "MaxJobsAccrue=2",
             "Fairshare=parent", "Priority=4", "MaxWall=2d"},
            {"assoc", "add", "c", "optics/simpl_user/cpu", "MaxJobs=9"},
            {"assoc", "set", "c", "optics/simpl_user", "MaxJobs=7"},
            {"assoc", "set", "c", "physics", "GrpTRES=mem=none", "GrpJobs=1", "GrpSubmitJobs=2",
             "GrpJobsAccrue=3", "GrpTRESMins=cpu=1024000", "GrpTRESRunMins=cpu=4", "GrpWall=5h",
             "MaxTRES=node=1024", "MaxTRESPerNode=mem=1T", "MaxTRESMinsPerJob=cpu=6"},
            {"assoc", "set", "c", "optics", "Parent=main"},
            {"assoc", "remove", "c", "optics"},
            {"qos", "remove", "c", "short"},
        };
        QStringList states{before};
        for (const QStringList& words : actions) {
            act(words);
            QVERIFY2(database() != states.last(), qPrintable(words.join(' ')));
            states << database();
        }
        QCOMPARE(associationsOf("simpl_user"), "main|main");
        states.removeLast();
        while (!states.isEmpty()) {
            act({"undo", "c"});
            QCOMPARE(database(), states.takeLast());
        }
    }

    void whatIsWrongIsNamedAndNothingIsDone()
    {
        act({"assoc", "add", "c", "optics", "Parent=physics"});
        act({"assoc", "add", "c", "optics/simpl_user"});
        const QString job = submitAs("simpl_user", "-H -A optics");
        const QString before = database();
        const QList<std::pair<QStringList, QString>> refusals{
            {{"assoc", "set", "c", "physics", "MaxJobs=2", "MaxJbs=3"}, "Did you mean max_jobs"},
            {{"assoc", "set", "c", "physics", "MaxJobs=2", "GrpTRES=mem=4X"},
             "\"mem=4x\" is not a value for GrpTRES"},
            {{"assoc", "set", "c", "physics", "GrpTRES=gpu=1"}, "does not count \"gres/gpu\""},
            {{"assoc", "set", "c", "physics", "MaxWall=2:00"}, "ambiguous"},
            {{"assoc", "set", "c", "physics", "Parent=optics"}, "would make a cycle"},
            {{"assoc", "set", "c", "physics", "QOS=long"}, "no QOS \"long\""},
            {{"assoc", "set", "c", "physcis", "MaxJobs=2"}, "Did you mean physics"},
            {{"assoc", "set", "c", "main/simpl_user", "DefaultAccount=physics"},
             "not in the account physics"},
            {{"assoc", "add", "c", "a',b"}, "not a valid account name"},
            {{"assoc", "add", "c", "PHYSICS"}, "has the account physics already"},
            {{"assoc", "remove", "c", "physics"}, "has sub-accounts: optics"},
            {{"assoc", "remove", "c", "optics"}, "has 1 job: " + job},
            {{"qos", "remove", "c", "normal"}, "is in use"},
        };
        for (const auto& [words, cause] : refusals) {
            VERIFY_HAS(act(words, 2), cause);
        }
        must({"set", "--cluster", "c", "actions", "direct"});
        VERIFY_HAS(act({"assoc", "add", "c", "biology", "Description=x"}, 1), "This account may not do that");
        must({"set", "--cluster", "c", "actions", "sudo"});
        QCOMPARE(database(), before);
        emptyTheQueue();
    }

    void theJobsThatALimitHoldsAreThoseThatItsReviewNamed()
    {
        const QString running = submitAs("simpl_user", "-A optics -t 30");
        QVERIFY(isListedAs(running, "RUNNING None"));
        const QString second = submitAs("simpl_user", "-H -A optics -t 30");
        const QString tooLong = submitAs("simpl_user", "-H -A optics -t 300");
        const QString elsewhere = submitAs("simpl_user", "-H -A main -t 300");

        const QStringList limit{"assoc", "set", "c", "physics", "MaxJobs=1", "MaxWall=1h"};
        const QJsonValue impact = json(limit + QStringList("--dry-run"));
        QStringList held = impact["jobs"].toVariant().toStringList();
        held.sort();
        QCOMPARE(held, QStringList({second, tooLong}));
        QCOMPARE(impact["never_start"], QJsonArray({tooLong}));
        act(limit);
        asRoot("c", "scontrol release " + second + ',' + tooLong);
        QVERIFY(isListedAs(second, "PENDING AssocMaxJobsLimit"));
        asRoot("c", "scontrol release " + elsewhere);
        QVERIFY(isListedAs(elsewhere, "RUNNING None"));
        asRoot("c", "scancel " + running + ' ' + second);
        QVERIFY(isListedAs(tooLong, "PENDING AssocMaxWallDurationPerJobLimit"));
        emptyTheQueue();
    }

    void aRosterIsAddedWholeOrNotAtAll()
    {
        const QByteArray key = readFile(m_box.newKey("ada") + ".pub").trimmed();
        const QByteArray rows = "\xef\xbb\xbfSpring class;;\r\n;;\r\nName;Key;ACCOUNT\r\nAda;" + key +
                                ";Class\r\n\r\nbob;;physics\r\n";
        const auto import = [&](const QByteArray& more, int exitCode) {
            return act({"user", "import", "c", m_box.write("class.csv", rows + more)}, exitCode);
        };
        const QString before = database();
        VERIFY_HAS(import("cy;;\nsimpl_user;;\n", 2), "Row 8 of class.csv: The head of c has an account");
        VERIFY_HAS(import("cy;;\nadmin;;\ndee;;\n", 2), "Row 8 of class.csv");
        QCOMPARE(json({"user", "list", "c"}), QJsonArray());
        QCOMPARE(database(), before);

        VERIFY_HAS(import("cy;;\r\n", 0), "In the new Slurm account class: ada.");
        QCOMPARE(QStringList({associationsOf("ada"), associationsOf("bob"), associationsOf("cy")}),
                 QStringList({"class|class", "physics|physics", "main|main"}));
        QCOMPARE(m_box
                     .openSsh("c", {.user = "ada", .keyFile = m_box.path("ada")},
                              "srun --mem=10 printenv SLURM_JOB_ACCOUNT")
                     .out,
                 "class\n");
        const QString handover = readText(m_box.path("class-handover/bob.txt"));
        VERIFY_HAS(handover, "bob@127.0.0.1");
        QVERIFY(!handover.contains(m_box.secret("c", m_box.cluster("c").entryOf("bob"), "password")));
    }

    void peopleAreListedWithAllThatTheyHave()
    {
        asRoot("c", "head -c 3M /dev/urandom >/home/bob/data");
        QVERIFY(isListedAs(submitAs("bob", "-t 5"), "RUNNING None"));
        const QJsonValue bob = json({"users", "c", "user:bob"})[0];
        QCOMPARE(bob["login"]["uid"], 2003);
        QCOMPARE(bob["accounts"], QJsonArray({"physics"}));
        QVERIFY(bob["limits"].toArray().contains("MaxJobs=1") &&
                bob["limits"].toArray().contains("GrpTRES=cpu=8,mem=1536M for all of physics"));
        QCOMPARE(bob["running_jobs"], 1);
        QVERIFY(bob["fair_share"].isDouble());
        QVERIFY(eventually([] { return json({"users", "c", "user:bob"})[0]["disk_mb"] == 3; }));
    }

    void aRemovedPersonLeavesSlurmAndKeepsTheirHistory()
    {
        QVERIFY(!act({"user", "remove", "c", "bob", "--consent", "cancel-jobs"}).contains("still in Slurm"));
        QCOMPARE(associationsOf("bob"), "");
        QCOMPARE(each(json({"history", "c", "user:bob"}), "account"), QStringList("physics"));
    }

    void anOlderClusterIsOfferedEnforcementAndLocksNobodyOut()
    {
        asRoot("c", "sed -i '/^AccountingStorageEnforce\\|^PriorityWeight/d' /etc/slurm/slurm.conf; useradd "
                    "-u 1500 -s /bin/bash handmade\n"
                    "service slurmctld restart; until scontrol ping | grep -q UP; do sleep 0.2; done");
        const QString running = submitAs("handmade");
        QVERIFY(isListedAs(running, "RUNNING None"));

        // As another site's, it is only told the lines.
        const QString key =
            m_box.write("admin", m_box.secret("c", m_box.cluster("c").adminRef, "ssh_private_key").toUtf8());
        const store::Access access = m_box.cluster("c").access;
        const QString known = m_box.write(
            "known", QString("[127.0.0.1]:%1 %2\n").arg(access.port).arg(access.headKey).toUtf8());
        const QString config = QString("Host site\nHostName 127.0.0.1\nPort %1\nUser "
                                       "simpladmin\nIdentityFile \"%2\"\nUserKnownHostsFile \"%3\"\n")
                                   .arg(access.port)
                                   .arg(key, known);
        must({"attach", "site", "site", "-F", m_box.write("config", config.toUtf8()), "--sudo"});
        VERIFY_HAS(act({"assoc", "set", "site", "class", "MaxJobs=5"}),
                   "until slurm.conf has AccountingStorageEnforce=limits,qos,safe");
        QCOMPARE(json({"limits", "c", "account:class"})[0]["enforced"], false);

        VERIFY_HAS(act({"assoc", "set", "c", "class", "MaxJobs=4"}),
                   "first added to the account main: handmade.");
        QCOMPARE(json({"limits", "c", "account:class"})[0]["enforced"], true);
        QVERIFY(isListedAs(submitAs("handmade"), "RUNNING None") && isListedAs(running, "RUNNING None"));
        VERIFY_HAS(act({"undo", "c"}), "MaxJobs=5");
        emptyTheQueue();
    }

    void onAnAttachedClusterPeopleAreSlurmsAlone()
    {
        VERIFY_HAS(act({"user", "add", "site", "games"}, 2), "needs an account");
        act({"user", "import", "site",
             m_box.write("site.csv", "name,account\ngames,biology\nmail,physics\n")});
        act({"user", "add", "site", "games", "--account", "physics"});
        QCOMPARE(json({"users", "site", "user:games"})[0]["accounts"], QJsonArray({"biology", "physics"}));
        act({"assoc", "remove", "site", "biology/games"});
        QCOMPARE(associationsOf("games"), "physics|physics");
        act({"user", "remove", "site", "games"});
        QCOMPARE(associationsOf("games"), "");
        must({"detach", "site", "--yes"});
    }

    void aDatabaseThatIsDownIsNamed()
    {
        asRoot("c", "service slurmdbd stop");
        const QString refusal = act({"assoc", "set", "c", "physics", "MaxJobs=3"}, 1) +
                                act({"user", "add", "c", "eve", "--account", "physics"}, 1);
        const Output people = cli({"users", "c"});
        asRoot("c",
               "service slurmdbd start; until sacctmgr show cluster >/dev/null 2>&1; do sleep 0.2; done");
        QCOMPARE(refusal.count("accounting database does not answer"), 2);
        QVERIFY(people.exitCode == 1 && people.out.contains("ada") && !people.out.contains("eve"));
    }

    // Its controller starts before their logins are made.
    void peopleCanSubmitOnANewHead()
    {
        must({"node", "replace", "c", "simpl-head", "--consent", "replace-head", "--yes"});
        QVERIFY(isListedAs(submitAs("ada", "-n 2"), "RUNNING None"));
    }

    void aDestroyedClusterStaysInItsReports()
    {
        const QString since = QDateTime::currentDateTimeUtc().addDays(-1).toString(Qt::ISODate);
        const auto report = [&] { return json({"report", "--all", "--since", since}); };
        asRoot("c", "until sacct -a -X -n -o State | grep -q RUNNING; do sleep 0.2; done");
        const QJsonValue live = report();
        QCOMPARE(live["clusters"][0]["name"], "c");
        must({"destroy", "c", "--yes"});
        const QJsonValue later = report();
        VERIFY_HAS(later["clusters"][0]["name"].toString(), "c (destroyed");
        QCOMPARE(later["jobs"], live["jobs"]);
        QVERIFY(later["cpu_hours"].toDouble() >= live["cpu_hours"].toDouble() &&
                live["cpu_hours"].toDouble() > 0);

        // The node has two CPUs, and costs 1 a second.
        const double seconds = later["capacity_cpu_hours"].toDouble() * 1800;
        QVERIFY(seconds > 0 && later["cost"].toDouble() >= seconds - 1);
        for (const QJsonValue user : later["users"].toArray()) {
            QVERIFY(std::abs(user["cost"].toDouble() - user["cpu_hours"].toDouble() * 1800) < 0.2);
        }
        QVERIFY(each(later["users"], "name").contains("bob"));
        QCOMPARE(json({"report", "c", "--month", "2021-03"})["clusters"], QJsonArray());

        const QStringList write{"report", "c", "--since", since, "--out", m_box.path("report.html")};
        must(write);
        VERIFY_HAS(readText(m_box.path("report.html")), "<th>physics</th>");
        VERIFY_HAS(must(write, 2), "--yes");
    }
};

SUITE(PolicyTest, "policy")

} // namespace hpcdeck

#include "policy_test.moc"
