#include "models/fleet/watch.h"
#include "services/cluster/login.h"
#include "services/core/files.h"
#include "services/workflows/attach.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/terminal.h"

namespace hpcdeck {

// Where OpenSSH's own client gets in, so does hpcdeck, and where that refuses, so does it. The head's sshd is
// the jump host to one that each test sets up.
class SiteSshTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QTemporaryDir m_plainPath; // ssh passes its -F on to a jump host unquoted.
    std::optional<Server> m_agent;
    QString m_name;
    int m_port = 2300;

    void keygen(const QStringList& arguments)
    {
        must(Command{"ssh-keygen", QStringList("-q") + arguments, m_box.path()});
    }
    QString text(const QString& file) { return readText(m_box.path(file)).trimmed(); }
    QString config() const { return m_plainPath.filePath("config"); }

    // In both, ; parts the lines. In the client's, ~ is the sandbox.
    void setUp(QString server, const QString& client)
    {
        m_name = 's' + QString::number(++m_port);
        server +=
            ";HostKey /etc/site/host;AuthorizedKeysFile /etc/site/keys;TrustedUserCAKeys /etc/site/ca.pub;"
            "PidFile none;UsePAM yes;PasswordAuthentication no;KbdInteractiveAuthentication no";
        asRoot("c",
               QString("echo '%2' >/etc/site/%1; /usr/sbin/sshd -p %1 -f /etc/site/%1 -E /etc/site/%1.log")
                   .arg(m_port)
                   .arg(server.replace(';', '\n')));
        const store::Access head = m_box.cluster("c").access;
        m_box.write("known", QString("[127.0.0.1]:%1 %2\n").arg(m_port).arg(text("host.pub")).toUtf8());
        QString lines =
            QString("Host jump;Port %1;User simpladmin;IdentityFile ~/key;IdentitiesOnly yes;"
                    "UserKnownHostsFile ~/jump;Host site;%2;Port %3;User guest;ProxyJump jump;"
                    "UserKnownHostsFile ~/known;Host *;HostName 127.0.0.1;GlobalKnownHostsFile none;"
                    "IdentityFile /nonexistent")
                .arg(QString::number(head.port), client, QString::number(m_port));
        lines.replace(QRegularExpression("~(/[^ ;]*)"), '"' + m_box.path() + "\\1\"");
        writeFile(config(), lines.replace(';', '\n').toUtf8());
    }

    slurm::Slurm attach(Progress& progress, ssh::Keyring& keyring)
    {
        return workflows::attach({.name = m_name, .destination = "site", .sshConfig = config()},
                                 m_box.services(), progress, keyring);
    }

    int logins() const
    {
        return asRoot("c", QString("grep -c 'Accepted [^ ]* for' /etc/site/%1.log || true").arg(m_port))
            .toInt();
    }

    static bool refreshes(fleet::Watch& watch)
    {
        const monitor::SharedView before = watch.view();
        watch.refreshNow();
        return eventually(
            [&] { return watch.view() && (!before || watch.view()->snapshot != before->snapshot); });
    }

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("HPCDECK_NODE_PACKAGES", "tcsh,fish,libpam-oath");
        m_box.haveCluster({"compute_node_count=1"});
        QStringList crowd;
        for (int index = 1; index <= 11; ++index) {
            crowd << "crowd" + QString::number(index);
        }
        for (const QString& name : crowd + QStringList{"key", "second", "last", "certified", "ca", "host"}) {
            keygen({"-t", "ed25519", "-N", "", "-f", name});
        }
        keygen({"-s", "ca", "-I", "user", "-n", "guest", "certified.pub"});
        QFile::rename(m_box.path("certified-cert.pub"), m_box.path("id-cert.pub"));
        keygen({"-s", "ca", "-I", "host", "-h", "-n", "127.0.0.1", "host.pub"});
        asRoot("c", QString("useradd -m -s /bin/bash guest; echo guest:right | chpasswd; mkdir /etc/site; "
                            "cd /etc/site; echo '%1' >keys; cat keys >>/etc/ssh/admin_keys/simpladmin; "
                            "echo '%2' >ca.pub; echo '%3' >host-cert.pub; echo '%4' >host; chmod 600 host")
                        .arg(text("key.pub") + '\n' + text("second.pub") + '\n' + text("last.pub"),
                             text("ca.pub"), text("host-cert.pub"), text("host")));
        const store::Access head = m_box.cluster("c").access;
        m_box.write("jump", QString("[127.0.0.1]:%1 %2\n").arg(head.port).arg(head.headKey).toUtf8());
        m_box.write("authority", "@cert-authority * " + text("ca.pub").toUtf8() + '\n');
        m_box.write("portless", "127.0.0.1 " + text("host.pub").toUtf8() + '\n');

        const QString socket = m_box.path("agent");
        m_agent.emplace(Command{"ssh-agent", {"-D", "-a", socket}}, m_box.path("agent.log"));
        Command add{"ssh-add", crowd << "last", m_box.path()};
        add.environment.insert("SSH_AUTH_SOCK", socket);
        QVERIFY(eventually([&] { return run(add).ok(); }));
        QFile::remove(m_box.path("last.pub"));
    }

    void itAgreesWithSsh_data()
    {
        QTest::addColumn<QString>("server");
        QTest::addColumn<QString>("client");
        QTest::addColumn<QString>("refusal");
        const auto add = [](const char* name, const QString& server, const QString& client,
                            const QString& refusal = {}) {
            QTest::newRow(name) << server << client << refusal;
        };
        const QString key = "IdentityFile ~/key;";
        add("the last of 12 keys", "MaxAuthTries 6", "IdentityAgent ~/agent;IdentityFile ~/last");
        add("tries run out", "MaxAuthTries 6", "IdentityAgent ~/agent", "oo many");
        add("they run out on files", "MaxAuthTries 1", "IdentityFile ~/crowd1;" + key, "oo many");
        add("a certificate by name", "", "IdentityFile ~/id-cert.pub;IdentityFile ~/certified");
        add("two keys", "AuthenticationMethods publickey,publickey", key + "IdentityFile ~/second");
        add("a host certificate", "HostCertificate /etc/site/host-cert.pub",
            key + "UserKnownHostsFile ~/authority");
        add("a revoked host key", "", key + "RevokedHostKeys ~/host.pub", "revoked");
        add("KnownHostsCommand", "", key + "UserKnownHostsFile /dev/null;KnownHostsCommand /bin/cat ~/known");
        add("no strict checking", "", key + "UserKnownHostsFile /dev/null;StrictHostKeyChecking no");
        add("a line without the port", "", key + "UserKnownHostsFile ~/portless");
        add("no common cipher", "Ciphers aes256-ctr", key + "Ciphers aes128-ctr", "no matching cipher");
        add("a key exchange that libssh lacks", "KexAlgorithms sntrup761x25519-sha512@openssh.com", key);
        add("one session", "MaxSessions 1", key);
    }
    void itAgreesWithSsh()
    {
        QFETCH(QString, server);
        QFETCH(QString, client);
        QFETCH(QString, refusal);
        setUp(server, client);
        const Output openSsh = run({"ssh", {"-F", config(), "-o", "BatchMode=yes", "site", "true"}});
        QVERIFY2(openSsh.ok() == refusal.isEmpty(), openSsh.err);
        const QString said = must({"attach", m_name, "site", "-F", config()}, refusal.isEmpty() ? 0 : 1);
        VERIFY_HAS(said, refusal);
        if (refusal.isEmpty()) {
            QCOMPARE(must({"ssh", m_name, "--", "id -un; exit 7"}, 7).trimmed(), "guest");
            fleet::Watch watch(m_box.cluster(m_name), m_box.services());
            QVERIFY(refreshes(watch) && refreshes(watch));
            QCOMPARE(watch.view()->snapshot->nodes.size(), 1);
        }
    }

    void aLiveMasterIsUsedWithNoNewLogin()
    {
        const QString socket = m_plainPath.filePath("master");
        setUp("AuthenticationMethods publickey,password;PasswordAuthentication yes",
              "IdentityFile ~/key;ControlPath " + socket);
        Terminal master(Command{"ssh", {"-F", config(), "-M", "-N", "site"}});
        QVERIFY(master.shows("password"));
        master.type("right\n");
        QVERIFY(eventually([&] { return QFile::exists(socket); }));
        must({"attach", m_name, "site", "-F", config()});
        QCOMPARE(json({"nodes", m_name}).toArray().size(), 1);
        QCOMPARE(logins(), 1);
        QVERIFY(run({"ssh", {"-F", config(), "-O", "check", "site"}}).ok());
    }

    void theSystemsSshAsksThroughTheProduct()
    {
        setUp("PasswordAuthentication yes", "Ciphers aes256-ctr;UserKnownHostsFile ~/none");
        Answers wrong({"wrong"});
        ssh::Keyring forgotten;
        QCOMPARE(errorOf([&] { attach(wrong, forgotten); }).kind(), Error::Kind::Denied);

        Answers answers({"right"});
        const auto keyring = std::make_shared<ssh::Keyring>();
        attach(answers, *keyring);
        QCOMPARE(answers.asked.size(), 2);
        QCOMPARE(answers.asked[0].kind, Question::Kind::HostKey);
        VERIFY_HAS(answers.asked[1].title, "Password for guest");
        // Both answers hold for the next connection.
        fleet::Watch watch(m_box.cluster(m_name), m_box.services(), keyring);
        QVERIFY(refreshes(watch));
    }

    void aSettingChoosesTheSystemsSsh()
    {
        setUp("LogLevel DEBUG1", "IdentityFile ~/key");
        const auto lastClient = [&] {
            return asRoot("c",
                          QString("grep 'remote software version' /etc/site/%1.log | tail -1").arg(m_port));
        };
        must({"attach", m_name, "site", "-F", config()});
        VERIFY_HAS(lastClient(), "libssh");
        must({"set", "--cluster", m_name, "ssh_client=openssh"});
        must({"nodes", m_name});
        VERIFY_HAS(lastClient(), "OpenSSH");
    }

    void anIdleWatchAnswersKeepAlives()
    {
        setUp("ClientAliveInterval 1;ClientAliveCountMax 2;LogLevel DEBUG1", "IdentityFile ~/key");
        must({"attach", m_name, "site", "-F", config()});
        fleet::Watch watch(m_box.cluster(m_name), m_box.services());
        const QString answered = QString("grep -c 'for keepalive' /etc/site/%1.log || true").arg(m_port);
        QVERIFY(eventually([&] { return asRoot("c", answered).toInt() >= 5; }, 60));
        QVERIFY(refreshes(watch));
        QCOMPARE(logins(), 2);
    }

    void aDeadLinkShowsBeforeAnyTimeout_data()
    {
        QTest::addColumn<QString>("client");
        QTest::newRow("libssh") << "IdentityFile ~/key";
        QTest::newRow("OpenSSH") << "IdentityFile ~/key;Ciphers aes256-ctr";
    }
    void aDeadLinkShowsBeforeAnyTimeout()
    {
        QFETCH(QString, client);
        setUp("", client);
        must({"attach", m_name, "site", "-F", config()});
        must({"set", "--cluster", m_name, "timeout", "900"});
        fleet::Watch watch(m_box.cluster(m_name), m_box.services());
        watch.setAttention(monitor::Attention::Untouched);
        QVERIFY(refreshes(watch));
        asRoot("c", "pkill -STOP -u guest sshd");
        const bool hasShown = eventually([&] { return watch.failure().has_value(); });
        asRoot("c", "pkill -CONT -u guest sshd");
        QVERIFY(hasShown);
        VERIFY_HAS(watch.failure().value().summary(), "has gone silent");
        QVERIFY(eventually([&] { return !watch.failure(); }));
        QCOMPARE(logins(), 2);
    }

    void aLinkThatDiesAsASessionIsOpenedShowsToo()
    {
        setUp("", "IdentityFile ~/key");
        must({"attach", m_name, "site", "-F", config()});
        struct Thawing : Warnings {
            void warn(const QString& text) override
            {
                Warnings::warn(text);
                asRoot("c", "pkill -CONT -u guest sshd");
            }
        } progress;
        const Cluster site = m_box.cluster(m_name);
        cluster::LateLogin login(site, m_box.services());
        ssh::Connection& connection = login.slurm(progress).connection();
        asRoot("c", "pkill -STOP -u guest sshd");
        QCOMPARE(connection.run("echo back", progress).out, "back\n");
        QCOMPARE(progress.texts.size(), 1);
        VERIFY_HAS(progress.texts.first(), "has gone silent");
    }
};

SUITE(SiteSshTest, "site_ssh")

} // namespace hpcdeck

#include "site_ssh_test.moc"
