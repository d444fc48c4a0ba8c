#include "services/core/files.h"
#include "tests/support/faults.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

#include <QJsonDocument>
#include <QRandomGenerator>
#include <QThread>

#include <csignal>

namespace hpcdeck {

// Each round does one piece of work with one fault, both drawn from the round's number, while jobs that
// cannot be requeued run. HPCDECK_ROUNDS names the rounds, such as 1-75.
class RoundsTest : public QObject {
    Q_OBJECT

    static constexpr auto head = "simpl-head";
    static constexpr auto busy = "simpl-compute-2";
    static constexpr auto spare = "simpl-compute-3";

    struct Work {
        QStringList arguments;
        int milliseconds = 0; // About as long as it takes, which is when a fault can hit it.
        // What exit code 0 claims.
        std::function<bool()> isDone;
    };

    Sandbox m_box;
    OwnVault m_vault{m_box.path("vault")};
    QRandomGenerator m_random;
    QString m_round;
    QMap<QString, QStringList> m_keys; // Every key that each user was ever to get.
    QString m_drained;                 // By the other operator.
    int m_doneAtOnce = 0;

    template <typename Item>
    Item oneOf(const QList<Item>& items)
    {
        return items[m_random.bounded(static_cast<int>(items.size()))];
    }
    static QJsonValue rowCalled(const QString& name, const QStringList& table)
    {
        const QJsonValue rows = json(table);
        return rows[each(rows, "name").indexOf(name)];
    }
    static QJsonValue user(const QString& name) { return rowCalled(name, {"user", "list", "c"}); }
    static QJsonValue node(const QString& name) { return rowCalled(name, {"nodes", "c"}); }
    static bool isDrained(const QString& name) { return node(name)["flags"].toArray().contains("DRAIN"); }
    bool opens(const QString& name, const QString& key)
    {
        return m_box.openSsh("c", {.user = name, .keyFile = key}).ok();
    }
    QString adminKey() { return m_box.secret("c", m_box.cluster("c").adminRef, "ssh_private_key"); }

    Work renewal()
    {
        const QString what = oneOf<QString>({"password", "admin-key", "host-keys", "munge", "munge"});
        const QStringList arguments{"rotate", "c", "--what", what, "--yes"};
        if (what == "password") {
            return {arguments, 5000, [this, old = m_box.password("c")] {
                        return m_box.vaultsPasswordLogsIn("c") && !m_box.openSsh("c", old, "true").ok();
                    }};
        }
        if (what == "admin-key") {
            const QString old = m_box.write("old-admin", adminKey().toUtf8());
            return {arguments, 12'000, [this, old] { return !opens("simpladmin", old); }};
        }
        const QString digest =
            what == "munge" ? "sha256sum /etc/munge/munge.key" : "cat /etc/ssh/ssh_host_ed25519_key.pub";
        return {arguments, 10'000,
                [digest, old = asRoot("c", digest)] { return asRoot("c", digest) != old; }};
    }

    Work userChange()
    {
        const QString name = oneOf<QString>({"ada", "kim.lee"});
        const QJsonValue before = user(name);
        const QString switched = before["suspended"].toBool() ? "resume" : "suspend";
        const QString verb = before.isUndefined() ? "add" : oneOf<QString>({"renew", "remove", switched});
        QStringList arguments{"user", verb, "c", name, "--yes"};
        if (verb == "add" || verb == "renew") {
            m_keys[name] << m_box.newKey("key-" + m_round);
            const QString key = m_keys[name].last() + ".pub";
            return {arguments << "--key" << key, 5000,
                    [name, key] { return user(name)["public_key"] == readText(key).trimmed(); }};
        }
        return {arguments, 5000, [name, verb] {
                    return verb == "remove" ? user(name).isUndefined()
                                            : user(name)["suspended"] == (verb == "suspend");
                }};
    }

    Work roll()
    {
        const QString mark = "/run/rolled-" + m_round;
        asConsumer("c", QString("sbatch --no-requeue -o /dev/null -w ") + spare + " --wrap 'sleep 2'");
        return {{"roll", "c", spare, "--run", "sudo touch " + mark, "--yes"}, 6000, [mark] {
                    return asRoot("c", "ls /run/rolled-* || true", spare).split('\n').contains(mark);
                }};
    }

    Work action()
    {
        const QString target = oneOf<QString>({busy, spare});
        return {{"node", "drain", "c", target, "--reason", "our own", "--yes"}, 600, [target] {
                    return isDrained(target);
                }};
    }

    // A fault's moment and its length are inputs, and no wait for anything.
    void inflict(const QString& fault, Server& work)
    {
        const Cluster cluster = m_box.cluster("c");
        const auto holdAWhile = [&, limit = m_random.bounded(500, 14'000)] {
            for (const QDeadlineTimer end(limit); !end.hasExpired() && !work.exitCode();) {
                QThread::msleep(20);
            }
        };
        if (fault == "kill") {
            work.signalAll(SIGKILL);
        } else if (fault == "kill of tofu") {
            waitUntil(
                "tofu runs, or the work ends", [&] { return killTofuOf(cluster) || work.exitCode(); }, 300);
        } else if (fault == "paused sshd") {
            const PausedSshd paused(cluster, oneOf<QString>({head, busy, busy, spare}));
            holdAWhile();
        } else if (fault == "frozen Vault") {
            m_vault.signalServer(SIGSTOP);
            holdAWhile();
            m_vault.signalServer(SIGCONT);
        } else {
            m_drained = oneOf<QString>({busy, spare, spare});
            asRoot("c", "scontrol update NodeName=" + m_drained + " State=DRAIN Reason='bad DIMM'");
        }
    }

    // As the findings advise.
    static void finishWhatIsLeft()
    {
        const QStringList kinds =
            each(QJsonDocument::fromJson(cli({"health", "c", "--json"}).out).array(), "kind");
        if (statusName("c") != "ready" || kinds.contains("behind")) {
            must({"recover", "c", "--yes"});
        }
        if (kinds.contains("roll-stopped")) {
            const Output resumed = cli({"roll", "c", "--resume", "--yes"});
            QVERIFY2(resumed.exitCode <= 1, resumed.err);
        }
    }

    void verifyWhoGetsIn()
    {
        QVERIFY(m_box.vaultsPasswordLogsIn("c"));
        for (auto it = m_keys.cbegin(); it != m_keys.cend(); ++it) {
            const QJsonValue listed = user(it.key());
            for (const QString& key : it.value().mid(it.value().size() - 3)) {
                const bool isTheirs = listed["public_key"] == readText(key + ".pub").trimmed();
                QVERIFY2(opens(it.key(), key) == (isTheirs && !listed["suspended"].toBool()),
                         qPrintable(key));
            }
        }
    }

    static void verifyJobs()
    {
        const QStringList jobs = asRoot("c", "squeue -h -t all -o '%j %T'; sinfo -h -o '%R %a'").split('\n');
        QCOMPARE(jobs.filter(QRegularExpression("^(?!wrap (COMPLET|RUNNING|PENDING)|hpcdeck-check )")),
                 QStringList({"steps RUNNING", "main up"}));
        // Its steps go on, so nothing has stayed stopped.
        const QString lines = asConsumer("c", "wc -l <steps.out");
        QVERIFY(eventually([&] { return asConsumer("c", "wc -l <steps.out") != lines; }, 90));
    }

    // A roll that has failed on a node leaves it drained, and says why.
    void verifyDrainsAndEndThem(const Work& work, int exitCode)
    {
        for (const QJsonValue row : json({"nodes", "c"}).toArray()) {
            const QString name = row["name"].toString();
            const QString reason = row["reason"].toString();
            const bool isOut = row["flags"].toArray().contains("DRAIN");
            if (name == m_drained) {
                QVERIFY2(isOut && reason.contains("bad DIMM"), qPrintable(name + ": " + reason));
            } else if (isOut && reason != "our own") {
                QVERIFY2(work.arguments.first() == "roll" && exitCode != 0, qPrintable(reason));
                QVERIFY2(!reason.endsWith("by hpcdeck"), qPrintable(reason));
            }
            if (isOut) {
                asRoot("c", "scontrol update State=RESUME NodeName=" + name);
            }
        }
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=3", "--yes"});
        asConsumer("c", "sbatch -J steps -o steps.out --no-requeue -w 'simpl-compute-[1-2]' -N2 "
                        "--wrap 'for step in $(seq 30000); do srun -N2 hostname || exit; sleep 1; done'");
        QVERIFY(eventually([] { return asConsumer("c", "cat steps.out; true").contains(busy); }, 60));
    }

    void nothingIsLost_data()
    {
        QTest::addColumn<int>("round");
        const QString range = qEnvironmentVariable("HPCDECK_ROUNDS", "1-300");
        for (int round = range.section('-', 0, 0).toInt(); round <= range.section('-', -1).toInt(); ++round) {
            QTest::addRow("%d", round) << round;
        }
    }

    void nothingIsLost()
    {
        const QFETCH(int, round);
        m_random.seed(round);
        m_round = QString::number(round);
        m_drained.clear();
        using Draw = Work (RoundsTest::*)();
        const Work work = (this->*oneOf<Draw>({&RoundsTest::renewal, &RoundsTest::userChange,
                                               &RoundsTest::roll, &RoundsTest::action}))();
        const bool runsTofu = work.arguments.first() == "rotate" || work.arguments.first() == "user";
        const auto fault = oneOf<QString>(
            {"kill", "paused sshd", "frozen Vault", "drain", runsTofu ? "kill of tofu" : "drain"});
        const int moment = m_random.bounded(work.milliseconds);

        const QString log = m_box.path("work.log");
        Server running(hpcdeckCommand(work.arguments), log);
        for (const QDeadlineTimer until(moment); !until.hasExpired() && !running.exitCode();) {
            QThread::msleep(5);
        }
        inflict(fault, running);
        QVERIFY2(eventually([&] { return running.exitCode() && !store::Journal::isBusy("c"); }, 400),
                 readFile(log));
        const int exitCode = running.exitCode().value_or(-1);
        qInfo("%s; %s at %d ms; exit %d", qPrintable(work.arguments.mid(0, 4).join(' ')), qPrintable(fault),
              moment, exitCode);
        const auto showLog = qScopeGuard([&] {
            if (QTest::currentTestFailed() || std::uncaught_exceptions() > 0) {
                qInfo("%s", readFile(log).right(3000).constData());
            }
        });

        QCOMPARE(asRoot("c", "id -un"), "root");
        if (exitCode == 0) {
            ++m_doneAtOnce;
            QCOMPARE(statusName("c"), "ready");
            // A roll passes over a node that someone else has taken out first, and says so.
            QVERIFY(work.isDone() || (m_drained == spare && readText(log).contains("bad DIMM")));
        }
        finishWhatIsLeft();
        QCOMPARE(statusName("c"), "ready");
        verifyDrainsAndEndThem(work, exitCode);
        verifyJobs();
        verifyWhoGetsIn();
    }

    void cleanupTestCase()
    {
        qInfo("%d rounds ended with exit code 0 despite their fault.", m_doneAtOnce);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        must({"audit", "c"});
    }
};

SUITE(RoundsTest, "rounds")

} // namespace hpcdeck

#include "rounds_test.moc"
