#include "services/cloud/accounts.h"
#include "services/deploy/drafts.h"
#include "services/deploy/secret_inputs.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"
#include "tests/support/suites.h"
#include "tests/support/thread_watch.h"
#include "window_driver.h"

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
        driver.go(":settings");
        driver.find<QTabBar>("qt_tabwidget_tabbar")->setCurrentIndex(3);
        driver.click("Set the webhook…");
        driver.type("answer", webhook.address() + "/hooks/very-secret");
        driver.click("Accept");
        driver.awaitText("task title", "The test alert was not taken");
        status = "200 OK";
        driver.click("Send a test alert");
        driver.awaitText("task title", "The test alert was taken");
        QVERIFY(!driver.allText().contains("very-secret"));
    }
};

SUITE(FormWindowTest, "form_window")

} // namespace hpcdeck

#include "form_window_test.moc"
