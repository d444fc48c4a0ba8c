#include "services/backup/archive.h"
#include "services/cloud/accounts.h"
#include "services/core/files.h"
#include "services/deploy/drafts.h"
#include "services/deploy/secret_inputs.h"
#include "services/monitor/outbox.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/thread_watch.h"
#include "window_driver.h"
#include <QCheckBox>

#include <QComboBox>
#include <QTabBar>

namespace hpcdeck {

class FormWindowTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    QString secretAt(const QString& reference)
    {
        return QString::fromUtf8(deploy::secretBehind(m_box.services().vault(), reference).reveal());
    }

private Q_SLOTS:
    void settingsAndAccountsAreSavedOffTheUiThread()
    {
        {
            const ThreadWatch watch;
            WindowDriver driver(m_box.services());
            driver.go(":settings");
            driver.type("max_age_days", "30");
            QTest::keyClick(driver.find<QLineEdit>("max_age_days"), Qt::Key_Return);

            driver.find<QTabBar>("qt_tabwidget_tabbar")->setCurrentIndex(2);
            driver.type("account name", "prod");
            QTest::keyClicks(driver.find<QComboBox>("account cloud"), "cloudflare");
            driver.type("CLOUDFLARE_API_TOKEN", "hunter2");
            QCOMPARE(driver.find<QLineEdit>("CLOUDFLARE_API_TOKEN")->echoMode(), QLineEdit::Password);
            driver.click("Save and test");
            driver.awaitRows("accounts", "prod");
            QVERIFY(!driver.allText().contains("hunter2"));
            QCOMPARE(watch.callsOnUiThread(), QStringList());
        }
        QCOMPARE(each(json({"log"}), "detail"), QStringList({"cloudflare/prod", "max_age_days = 30"}));
        const cloud::Account account = cloud::findAccount(m_box.services().vault(), "cloudflare", "prod");
        QCOMPARE(secretAt("vault:" + account.reference + "#CLOUDFLARE_API_TOKEN"), "hunter2");
    }

    void closingTheWindowKeepsASecretJustTyped()
    {
        m_box.write("own/main.tf", "variable \"token\" { type = string }\n");
        {
            const ThreadWatch watch;
            {
                WindowDriver driver(m_box.services());
                driver.click("New cluster");
                driver.type("source", m_box.path("own"));
                driver.click("Add to the catalog");
                driver.type("name", "lab");
                driver.click("Next");
                driver.type("token", "swordfish");
            }
            QCOMPARE(watch.callsOnUiThread(), QStringList());
        }
        const deploy::Draft draft = deploy::loadDraft(m_box.services().store, "own");
        QCOMPARE(secretAt(draft.values["token"].toString()), "swordfish");
    }

    void aWebhookIsSetAndTested()
    {
        QByteArray status = "404 Not Found";
        const StandIn webhook([&](const QByteArray&) { return StandIn::json(status, "{}"); });
        WindowDriver driver(m_box.services());
        driver.click("alert status");
        driver.awaitText("alerts headline", "Alerts are off");
        driver.click("Set the webhook…");
        driver.type("url", "hooks.example.org\r");
        driver.awaitText("form problem", "That is not a webhook URL");
        driver.type("url", webhook.address() + "/hooks/very-secret");
        driver.click("Accept");
        driver.awaitText("task title", "The test alert was not delivered");
        status = "200 OK";
        driver.click("Send a test alert");
        driver.awaitText("task title", "The test alert was delivered");
        QVERIFY(!driver.allText().contains("very-secret"));

        const Lock watching = monitor::Outbox::claim();
        monitor::Outbox(m_box.services()).queue({"lab", "down", Severity::Critical, true, "<b>n1 is down"});
        driver.awaitText("alerts headline", "Alerts are on");
        driver.awaitRows("alerts", "lab\tcritical\t\t<b>n1 is down");
        QCOMPARE(each(json({"alert", "history"}), "state"), QStringList("began"));
    }

    // systemd cannot run here. Its stand-in makes the link that `enable` makes.
    void theSwitchInstallsTheWatchsService()
    {
        const QString units = m_box.path("config/systemd/user");
        const QString systemctl = m_box.write("bin/systemctl", R"(#!/bin/sh
[ -e "$XDG_CONFIG_HOME/bus" ] || { echo 'Failed to connect to bus: No medium found' >&2; exit 1; }
cd "$XDG_CONFIG_HOME/systemd/user" || exit 0
case $2 in
enable) [ -f "$4" ] && mkdir -p default.target.wants && ln -s "../$4" default.target.wants ;;
disable) rm "default.target.wants/$4" ;;
esac)");
        QFile::setPermissions(systemctl, QFile::ReadOwner | QFile::ExeOwner);
        QFile::link("/bin/false", m_box.path("bin/loginctl"));
        qputenv("PATH", m_box.path("bin").toUtf8() + ':' + qgetenv("PATH"));
        qputenv("XDG_CONFIG_HOME", m_box.path("config").toUtf8());

        WindowDriver driver(m_box.services());
        driver.go(":alerts");
        auto* service = driver.find<QCheckBox>("watch service");
        service->click();
        driver.awaitText("task title", "systemd did not carry out");
        QVERIFY(eventually([&] { return !service->isChecked(); }) && !QFile::exists(units));
        m_box.write("config/bus", "");
        service->click();
        driver.awaitText("task title", "runs as a service");
        VERIFY_HAS(driver.allText(), "will stop when you log out");
        VERIFY_HAS(readText(units + "/hpcdeck-watch.service.d/hpcdeck.conf"),
                   "Environment=\"HPCDECK_HOME=" + m_box.home() + '"');
        must({"watch", "--uninstall"});
        QVERIFY(eventually([&] { return !service->isChecked(); }));
    }

    void aBackupIsMadeFromThePalette()
    {
        WindowDriver driver(m_box.services());
        driver.press("Ctrl+K");
        driver.type("backup\r");
        driver.type("file", "/nowhere/saved.gpg");
        driver.awaitText("file note", "You cannot write in the folder /nowhere");
        driver.type("file", m_box.path("saved.gpg"));
        driver.type("passphrase", "a long passphrase");
        driver.type("again", "another");
        driver.awaitText("again note", "The two differ");
        driver.type("again", "a long passphrase");
        driver.click("Accept");
        driver.awaitText("task title", "The backup is in");
        QVERIFY(
            !backup::manifestOf(m_box.path("saved.gpg.latest"), Secret(QByteArray("a long passphrase")), {})
                 .isEmpty());
        QVERIFY(!driver.allText().contains("a long passphrase"));
    }

    void aCloudsWizardIsWalkedWithNoAccount()
    {
        WindowDriver driver(m_box.services());
        driver.press("Ctrl+K");
        driver.type("new ovh\r");
        driver.type("name", "Physics_101");
        driver.click("Next");
        driver.click("GPU");
        driver.type("region", "GRA11");
        driver.type("requester_unique_id", "physics");
        driver.click("Next");
        driver.awaitText("outline",
                         "Billed only while jobs run: 2 compute nodes (b3-8), 2 gpu nodes (l4-90)");
        // The head at 0.05 an hour; with two nodes at 0.05 and two at 0.75.
        driver.awaitText("outline", "EUR a month with no job, and 1,20");
        driver.awaitText("outline", "createToken");
        driver.click("Accept");
        driver.awaitText("OVH_CONSUMER_KEY note", "The third key");
        driver.click("Not now");
        driver.click("Next");
        QCOMPARE(driver.find<QLineEdit>("name_prefix")->placeholderText(), "physics-101");
        QCOMPARE(driver.find<QLineEdit>("compute_node_count")->text(), "2");
    }
};

SUITE(FormWindowTest, "form_window")

} // namespace hpcdeck

#include "form_window_test.moc"
