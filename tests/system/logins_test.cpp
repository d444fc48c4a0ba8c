#include "models/fleet/watch.h"
#include "services/core/files.h"
#include "services/ssh/host_keys.h"
#include "services/workflows/attach.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class LoginsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    QString m_config;
    int m_attached = 0;

    // Attaches the host under a new name, and returns what Slurm says.
    slurm::SharedSnapshot visit(const QString& host, Progress& progress, const QString& slurmBin = {})
    {
        ssh::Keyring keyring;
        return workflows::attach({.name = latest(++m_attached),
                                  .destination = host,
                                  .sshConfig = m_config,
                                  .preferences = {.slurmBin = slurmBin}},
                                 m_box.services(), progress, keyring)
            .snapshot(progress);
    }

    slurm::SharedSnapshot visit(const QString& host)
    {
        Answers none({}, false);
        return visit(host, none);
    }

    QString latest(int number = 0) const { return "a" + QString::number(number > 0 ? number : m_attached); }

    void keygen(const QStringList& arguments)
    {
        must(Command{"ssh-keygen", QStringList("-q") + arguments, m_box.path()});
    }

private Q_SLOTS:
    // The head's own sshd is the jump host. A second one behind it takes passwords, codes and certificates.
    void initTestCase()
    {
        qputenv("HPCDECK_NODE_PACKAGES", "tcsh,fish,libpam-oath");
        m_box.haveCluster({"compute_node_count=1"});
        for (const QString name : {"key", "ca", "certified", "other"}) {
            keygen({"-t", "ed25519", "-N", "", "-f", name});
        }
        keygen({"-t", "rsa", "-N", "open sesame", "-f", "locked"});
        keygen({"-s", "ca", "-I", "test", "-n", "plain", "certified.pub"});
        asRoot("c", QString(R"(
        for pair in plain:bash csh:tcsh fishy:fish coded:bash; do
          useradd -m -s "/usr/bin/${pair#*:}" "${pair%:*}"
          echo "${pair%:*}:right" | chpasswd
        done
        echo '%1' >/etc/ssh/keys
        echo '%2' >/etc/ssh/ca.pub
        cat /etc/ssh/keys >>/etc/ssh/admin_keys/simpladmin
        ssh-keygen -q -t ecdsa -N '' -f /etc/ssh/second_key
        printf '%s\n' 'Port 2222' 'HostKey /etc/ssh/ssh_host_ed25519_key' 'HostKey /etc/ssh/second_key' \
          'PidFile none' 'UsePAM yes' 'AuthorizedKeysFile /etc/ssh/keys' \
          'TrustedUserCAKeys /etc/ssh/ca.pub' 'KbdInteractiveAuthentication no' \
          'Match User coded' 'KbdInteractiveAuthentication yes' \
          'AuthenticationMethods publickey,keyboard-interactive' >/etc/ssh/second
        ln -s sshd /usr/sbin/sshd2
        echo 'HOTP coded - 3132333435363738393031323334353637383930' >/etc/users.oath
        printf '%s\n' 'auth requisite pam_unix.so nodelay' \
          'auth [success=1 default=ignore] pam_succeed_if.so user != coded' \
          'auth requisite pam_oath.so usersfile=/etc/users.oath window=5' 'auth required pam_permit.so' \
          'account required pam_permit.so' 'session required pam_permit.so' >/etc/pam.d/sshd2
        /usr/sbin/sshd2 -f /etc/ssh/second -E /var/log/sshd2
        sed -i -e '1i echo NodeName=banner; echo quota table >&2' \
          -e '1i export SQUEUE_FORMAT=%i SQUEUE_USERS=root SLURM_TIME_FORMAT=relative TZ=JST-9' \
          /home/plain/.bashrc
        runuser -u simpl_user -- sbatch -H -D /tmp --wrap true)")
                        .arg(readText(m_box.path("key.pub")) + readText(m_box.path("locked.pub")),
                             readText(m_box.path("ca.pub"))));

        const store::Access head = m_box.cluster("c").access;
        m_box.write("known", QString("[127.0.0.1]:%1 %2\n[127.0.0.1]:2222 %3\n")
                                 .arg(head.port)
                                 .arg(head.headKey, asRoot("c", "cat /etc/ssh/second_key.pub"))
                                 .toUtf8());
        keygen({"-H", "-f", "known"});
        m_box.write(
            "jump.conf",
            QString("Host jump\n HostName 127.0.0.1\n Port %1\n User simpladmin\n IdentityFile \"%2\"\n")
                .arg(head.port)
                .arg(m_box.path("key"))
                .toUtf8());
        m_config = m_box.write("config", QString(R"(Include "%1/jump.conf"
Host piped
 User simpladmin
 HostKeyAlias [127.0.0.1]:%2
 ProxyCommand socat - TCP:127.0.0.1:%2
 IdentityFile "%1/key"
Host consumer
 HostName 127.0.0.1
 Port %2
 User simpl_user
Host behind-consumer
 ProxyJump consumer
Host stranger
 HostKeyAlias stranger
Host impostor
 HostKeyAlias [127.0.0.1]:%2
 UserKnownHostsFile "%1/wrong"
Match originalhost inner,stranger,impostor,behind-consumer
 IdentityFile "%1/key"
Host locked certified
 IdentityFile "%1/%n"
Host picky
 IdentityFile "%1/other"
 IdentitiesOnly yes
Host * !jump !piped !consumer
 HostName 127.0.0.1
 Port 2222
 User plain
 ProxyJump jump
Host *
 UserKnownHostsFile "%1/known"
 GlobalKnownHostsFile /dev/null
 IdentityFile /nonexistent
)")
                                             .replace("%1", m_box.path())
                                             .replace("%2", QString::number(head.port))
                                             .toUtf8());
    }

    void aNoisyProfileAndAnotherTimeZoneChangeNothing()
    {
        const slurm::SharedSnapshot snapshot = visit("inner");
        QCOMPARE(snapshot->nodes.size(), 1);
        QCOMPARE(snapshot->jobs.size(), 1);
        QVERIFY(std::abs(snapshot->jobs.first().submitted.secsTo(snapshot->clusterTime)) < 1800);
        VERIFY_HAS(must({"node", "drain", latest(), "simpl-compute-1", "--reason", "x", "--yes"}, 1),
                   "may not do that");
        must({"detach", latest()});
        must({"show", latest()}, 2);
    }

    void keysCertificatesAndProxiesWork()
    {
        for (const char* host : {"csh@inner", "fishy@inner", "piped", "certified"}) {
            QCOMPARE(visit(host)->nodes.size(), 1);
        }
        Answers passphrase({"wrong", "open sesame"});
        QCOMPARE(visit("locked", passphrase)->nodes.size(), 1);
        QCOMPARE(passphrase.asked.size(), 2);
    }

    void anAgentIsUsedUnlessIdentitiesOnly()
    {
        const QString socket = m_box.path("agent");
        const Server agent({"ssh-agent", {"-D", "-a", socket}}, m_box.path("agent.log"));
        qputenv("SSH_AUTH_SOCK", socket.toUtf8());
        QVERIFY(eventually([&] { return run({"ssh-add", {m_box.path("key")}}).ok(); }));
        QCOMPARE(visit("anything")->nodes.size(), 1);
        VERIFY_HAS(errorOf([&] { visit("picky"); }).text(), "Password for plain");

        must(Command{"ssh-add", {"-D"}});
        must(Command{"ssh-add", {m_box.path("certified")}});
        QCOMPARE(visit("anything")->nodes.size(), 1);
        qunsetenv("SSH_AUTH_SOCK");
    }

    void aJumpHostsPromptAppearsToo()
    {
        Answers password({m_box.password("c")});
        QCOMPARE(visit("behind-consumer", password)->nodes.size(), 1);
        VERIFY_HAS(password.asked.value(0).title, "Password for simpl_user");
    }

    void anUnknownHostKeyAsksAndAChangedOneIsRefused()
    {
        const QString fingerprint =
            must(Command{"ssh-keygen",
                         {"-lf", m_box.write("head.pub", m_box.cluster("c").access.headKey.toUtf8())}})
                .section(' ', 1, 1);
        VERIFY_HAS(must({"attach", "x", "stranger", "-F", m_config, "--yes"}, 1), fingerprint);
        Answers yes;
        visit("stranger", yes);
        VERIFY_HAS(yes.asked.value(0).detail, fingerprint);
        QCOMPARE(json({"nodes", latest()}).toArray().size(), 1);

        must({"attach", "pinned", "stranger", "-F", m_config, "--host-key",
              ssh::fingerprintOf(asRoot("c", "cat /etc/ssh/second_key.pub"))});
        QCOMPARE(json({"nodes", "pinned"}).toArray().size(), 1);
        m_box.write("wrong", QString("[127.0.0.1]:%1 ").arg(m_box.cluster("c").access.port).toUtf8() +
                                 readFile(m_box.path("other.pub")));
        VERIFY_HAS(errorOf([&] { visit("impostor", yes); }).text(), "has changed");
        QCOMPARE(yes.asked.size(), 1);
    }

    void aCodeIsAskedOncePerConnection()
    {
        // The codes are those of the test key in RFC 4226.
        Answers answers({"right", "755224"});
        const auto keyring = std::make_shared<ssh::Keyring>();
        const auto slurm = std::make_shared<slurm::Slurm>(
            workflows::attach({.name = "coded", .destination = "coded@inner", .sshConfig = m_config},
                              m_box.services(), answers, *keyring));
        VERIFY_HAS(answers.asked.value(1).title, "One-time password");
        fleet::Watch watch(m_box.cluster("coded"), m_box.services(), keyring, slurm);
        for (int refresh = 0; refresh < 3; ++refresh) {
            const auto before = watch.view();
            watch.refreshNow();
            QVERIFY(eventually(
                [&] { return watch.view() && (!before || watch.view()->snapshot != before->snapshot); }));
        }

        asRoot("c", "pkill -u coded");
        watch.refreshNow();
        QVERIFY(eventually([&] { return watch.prompt().question().has_value(); }));
        VERIFY_HAS(watch.prompt().question().value().title, "One-time password");
        const slurm::SharedSnapshot stale = watch.view()->snapshot;
        watch.prompt().answer({true, Secret(QString("287082"))});
        QVERIFY(eventually([&] { return watch.view()->snapshot != stale; }));
    }

    void aRefusedPasswordIsNeverSentAgain()
    {
        Answers answers({"right"});
        const auto keyring = std::make_shared<ssh::Keyring>();
        workflows::attach({.name = "typed", .destination = "csh@nokey", .sshConfig = m_config},
                          m_box.services(), answers, *keyring);
        asRoot("c", "echo csh:changed | chpasswd");
        fleet::Watch watch(m_box.cluster("typed"), m_box.services(), keyring);
        QVERIFY(eventually([&] { return watch.hasGivenUp(); }));
        QTest::qWait(3500);
        QCOMPARE(asRoot("c", "grep -c 'Failed password for csh' /var/log/sshd2"), "1");
        QVERIFY(!watch.prompt().question());
    }

    void aVaultReferenceIsEnough()
    {
        must({"attach", "byref", "--vault-ref", m_box.cluster("c").credentialsRef});
        QCOMPARE(json({"health", "byref", "--check-nodes"}).toArray().size(), 0);
    }

    void whatSlurmHidesIsSaidAndTheRestShown()
    {
        asRoot("c", "echo PrivateData=nodes >>/etc/slurm/slurm.conf; scontrol reconfigure");
        const slurm::SharedSnapshot snapshot = visit("inner");
        VERIFY_HAS(snapshot->failureOf(slurm::queries::nodes()).value().summary(), "may not see the nodes");
        QCOMPARE(snapshot->partitions.size(), 1);
        asRoot("c", "sed -i /PrivateData/d /etc/slurm/slurm.conf; scontrol reconfigure");
    }

    void theLoginProfilesSlurmConfIsUsed()
    {
        asRoot("c", "mv /etc/slurm/slurm.conf /etc/slurm/moved.conf; "
                    "echo export SLURM_CONF=/etc/slurm/moved.conf >/etc/profile.d/slurm.sh");
        const auto restore = qScopeGuard([] {
            asRoot("c", "mv /etc/slurm/moved.conf /etc/slurm/slurm.conf; rm /etc/profile.d/slurm.sh");
        });
        QCOMPARE(visit("inner")->nodes.size(), 1);
    }

    void slurmIsFoundWhereverItIs()
    {
        asRoot("c", "mkdir -p /opt/slurm/bin /opt/odd; mv /usr/bin/scontrol /usr/bin/squeue /opt/slurm/bin");
        QCOMPARE(visit("inner")->nodes.size(), 1);
        asRoot("c", "mv /opt/slurm/bin/* /opt/odd");
        VERIFY_HAS(errorOf([&] { visit("inner"); }).text(), "--slurm-bin");
        Answers none;
        QCOMPARE(visit("inner", none, "/opt/odd")->nodes.size(), 1);
        asRoot("c", "echo 'PATH=$PATH:/opt/odd' >>/home/plain/.profile; echo 'setenv PATH /opt/odd:$PATH' "
                    ">/home/csh/.login");
        QCOMPARE(visit("inner")->nodes.size(), 1);
        QCOMPARE(visit("csh@inner")->nodes.size(), 1);
    }
};

SUITE(LoginsTest, "logins")

} // namespace hpcdeck

#include "logins_test.moc"
