#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <future>

namespace hpcdeck {

class PeopleTest : public QObject {
    Q_OBJECT

    static constexpr auto node = "simpl-compute-1";

    Sandbox m_box;
    QString m_key;

    QString passwordOf(const QString& user)
    {
        return m_box.secret("c", m_box.cluster("c").entryOf(user), "password");
    }
    Output asAda(const QString& command)
    {
        return m_box.openSsh("c", {.user = "ada", .keyFile = m_key}, command);
    }
    Output asBob(const QString& command) { return m_box.openSsh("c", {"bob", passwordOf("bob")}, command); }
    static QStringList audited(int exitCode)
    {
        QStringList kinds = each(json({"audit", "c"}, exitCode), "kind");
        kinds.removeAll("last-login");
        kinds.sort();
        return kinds;
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var",
              "compute_node_count=1", "--yes"});
        m_key = m_box.newKey("ada");
        asRoot("c", "touch /run/same-boot", node);
    }

    void eachHasOneUidAHomeAndALogin()
    {
        must({"user", "add", "c", "ada", "--key", m_key + ".pub", "--yes"});
        must({"user", "add", "c", "bob", "--yes"});
        const QString logins = must({"audit", "c"});
        VERIFY_HAS(logins, "bob can get in, and has not been seen to log in");
        VERIFY_HAS(logins, "simpladmin is the admin");
        const QJsonValue users = json({"user", "list", "c"});
        QCOMPARE(each(users, "uid"), QStringList({"2002", "2003"}));
        QCOMPARE(each(users, "reference"), QStringList({"null", m_box.cluster("c").entryOf("bob")}));
        QCOMPARE(asAda("echo mine >kept; srun sh -c 'id -u; cat ~/kept'").out, "2002\nmine\n");
        QCOMPARE(asBob("srun id -un; cat /home/ada/kept").out, "bob\n");
        QVERIFY(!m_box.openSsh("c", {"ada", passwordOf("bob")}).ok());
        asRoot("c", "test -e /run/same-boot", node);
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(json({"vault", "check"}), QJsonArray());
        VERIFY_HAS(must({"handover", "c", "--user", "bob"}),
                   "Credentials:  " + m_box.cluster("c").entryOf("bob"));
        VERIFY_HAS(must({"handover", "c", "--user", "ada"}), "ada@127.0.0.1");
    }

    void whatIsWrongIsRefusedWithNothingChanged()
    {
        const QJsonValue before = json({"show", "c"});
        const QString said = must({"user", "add", "c", "eve", "--key", m_key, "--yes"}, 2);
        VERIFY_HAS(said, "private key");
        QVERIFY(!said.contains(readText(m_key).section('\n', 2, 2)));
        VERIFY_HAS(must({"user", "add", "c", "ada", "--yes"}, 2), "has a user ada already");
        VERIFY_HAS(must({"user", "add", "c", "Eve; id", "--yes"}, 2), "not a valid user name");
        VERIFY_HAS(must({"user", "add", "c", "admin", "--yes"}, 2), "belongs to the system");
        for (const char* taken : {"root", "slurm", "simpl_user", "simpladmin"}) {
            VERIFY_HAS(must({"user", "add", "c", taken, "--yes"}, 2), "already");
        }
        VERIFY_HAS(must({"user", "remove", "c", "adda", "--yes"}, 2), "Did you mean ada");
        QCOMPARE(json({"show", "c"}), before);
    }

    void eachIsRenewedAlone()
    {
        const QString consumers = m_box.password("c");
        const QString old = passwordOf("bob");
        must({"user", "renew", "c", "bob", "--yes"});
        QVERIFY(asBob("true").ok() && !m_box.openSsh("c", {"bob", old}).ok());
        QCOMPARE(m_box.password("c"), consumers);

        // She has listed it herself too, and so has the consumer.
        const QString listing =
            "mkdir .ssh; echo " + readText(m_key + ".pub").trimmed() + " >.ssh/authorized_keys";
        QVERIFY(asAda(listing).ok());
        asConsumer("c", listing);
        const QString oldKey = std::exchange(m_key, m_box.newKey("ada-2"));
        QVERIFY(m_box.openSsh("c", {.user = "simpl_user", .keyFile = oldKey}).ok());
        must({"user", "renew", "c", "ada", "--key", m_key + ".pub", "--yes"});
        QVERIFY(asAda("true").ok() && !m_box.openSsh("c", {.user = "ada", .keyFile = oldKey}).ok());
        QVERIFY(!m_box.openSsh("c", {.user = "simpl_user", .keyFile = oldKey}).ok());
        asRoot("c", "rm -r /home/ada/.ssh /home/simpl_user/.ssh");
    }

    void plainOpenTofuDoesTheSameAndANewNodeKnowsThem()
    {
        const QString file = m_box.cluster("c").deployment.folder + "/hpcdeck.auto.tfvars.json";
        writeFile(file, readFile(file)
                            .replace("\"ada\": {", "\"cy\": {\"uid\": 2010}, \"ada\": {")
                            .replace("\"compute_node_count\": 1", "\"compute_node_count\": 2"));
        must({"tofu", "c", "--", "apply", "-auto-approve"});
        const Output login = m_box.openSsh("c", {"cy", passwordOf("cy")}, "id -u");
        QCOMPARE(login.out, "2010\n");
        QCOMPARE(asRoot("c", "id -u ada; id -u cy", "simpl-compute-2"), "2002\n2010");
        must({"recover", "c", "--yes"});
        QCOMPARE(each(json({"user", "list", "c"}), "name"), QStringList({"ada", "bob", "cy"}));
    }

    void theAuditFindsWhatWasDoneByHand()
    {
        QCOMPARE(audited(0), QStringList());
        VERIFY_HAS(must({"audit", "c"}), "bob can get in, and last logged in");
        const QString strangers = readText(m_box.newKey("stranger") + ".pub").trimmed();
        asRoot("c", "echo " + strangers + " >>/etc/ssh/admin_keys/simpladmin; useradd -s /bin/sh mallory",
               node);
        asRoot("c", "echo bob:by-hand | chpasswd; echo 'cy ALL=(ALL) ALL' >/etc/sudoers.d/cy");
        // A pipe in its place must not hold the audit up.
        QVERIFY(
            asAda("mkdir .ssh; mkfifo .ssh/authorized_keys2; echo " + strangers + " >.ssh/authorized_keys")
                .ok());
        QCOMPARE(audited(3),
                 QStringList({"password-changed", "sudo", "unknown-account", "unknown-key", "unknown-key"}));
        const QString report = must({"audit", "c"}, 3);
        VERIFY_HAS(report,
                   "critical  c, simpl-compute-1: 1 node: a key that hpcdeck did not set opens simpladmin");
        QVERIFY(!report.contains(asRoot("c", "getent shadow bob | cut -d: -f2").right(20)));

        asRoot("c", "userdel mallory", node);
        asRoot("c", "rm -r /etc/sudoers.d/cy /home/ada/.ssh");
        must({"user", "renew", "c", "bob", "--yes"});
        QCOMPARE(audited(0), QStringList());
    }

    void suspendingEndsLoginsAndNoJob()
    {
        QVERIFY(asAda("sbatch --no-requeue --wrap 'sleep 9999'").ok());
        auto login = std::async(std::launch::async, [&] { return asAda("touch in; sleep 600"); });
        QVERIFY(eventually(
            [] { return asRoot("c", "ls /home/ada; squeue -h -o %T").contains("in\nkept\nslurm-"); }));
        must({"user", "suspend", "c", "ada", "--yes"});
        QVERIFY(!login.get().ok() && !asAda("true").ok());
        QCOMPARE(json({"user", "list", "c"})[0]["suspended"], true);
        must({"user", "resume", "c", "ada", "--yes"});
        QCOMPARE(asAda("squeue -h -o %T").out, "RUNNING\n");
    }

    void removingAsksAboutJobsAndKeepsFiles()
    {
        VERIFY_HAS(must({"user", "remove", "c", "ada", "--yes"}, 2), "--consent cancel-jobs");
        QCOMPARE(asAda("squeue -h -o %T").out, "RUNNING\n");
        must({"user", "remove", "c", "ada", "--yes", "--consent", "cancel-jobs"});
        QVERIFY(!asAda("true").ok());
        asRoot("c", "! id ada", node);
        QVERIFY(eventually([] { return json({"jobs", "c"}) == QJsonArray(); }, 60));

        must({"user", "remove", "c", "cy", "--yes"});
        QVERIFY(passwordOf("cy").isEmpty());
        // Their files are nobody else's, and theirs again when they come back with their key.
        must({"user", "add", "c", "dan", "--yes"});
        must({"user", "add", "c", "ada", "--key", m_key + ".pub", "--yes"});
        QCOMPARE(each(json({"user", "list", "c"}), "uid"), QStringList({"2002", "2003", "2011"}));
        QCOMPARE(asAda("cat kept").out, "mine\n");
    }

    void aNewPersonOfTheSameNameInheritsNothing()
    {
        must({"user", "add", "c", "kim.lee", "--yes"});
        const auto asKim = [&](const QString& command) {
            return m_box.openSsh("c", {"kim.lee", passwordOf("kim.lee")}, command);
        };
        const QString own = m_box.newKey("kims-own");
        QVERIFY(asKim("srun touch diary; mkdir .ssh; echo " + readText(own + ".pub").trimmed() +
                      " >.ssh/authorized_keys")
                    .ok());
        must({"user", "remove", "c", "kim.lee", "--yes"});
        must({"user", "add", "c", "kim.lee", "--reuse-home", "--yes"});
        QCOMPARE(asKim("ls; id -u").out, "diary\n2012\n");

        must({"user", "remove", "c", "kim.lee", "--yes"});
        VERIFY_HAS(cli({"user", "add", "c", "kim.lee", "--yes"}).err, "/home/.former/kim.lee-2012");
        QCOMPARE(asKim("ls; ls /home/.former/*; id -u").out, "2013\n");
        QVERIFY(!m_box.openSsh("c", {.user = "kim.lee", .keyFile = own}).ok());
        asRoot("c", "test -e /home/.former/kim.lee-2012/diary");
    }
};

SUITE(PeopleTest, "people")

} // namespace hpcdeck

#include "people_test.moc"
