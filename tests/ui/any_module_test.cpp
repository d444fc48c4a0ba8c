#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "window_driver.h"

#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>

namespace hpcdeck {

class AnyModuleTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static void choose(WindowDriver& driver, const QString& row, const QString& verb)
    {
        driver.click(row + " menu");
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        for (QAction* action : menu->actions()) {
            if (action->text() == verb) {
                action->trigger();
            }
        }
        menu->close();
    }

private Q_SLOTS:
    void theWizardDeploysAnOperatorsOwnEntry()
    {
        WindowDriver driver(m_box.services());
        driver.click("New cluster");
        driver.type("source", m_box.path("nothing"));
        driver.click("Add to the catalog");
        driver.awaitText("offer problem", "There is no module or folder");
        driver.type("source", fixture("pair"));
        driver.click("Add to the catalog");
        driver.type("name", "lab");
        driver.click("Next");

        driver.type("identity.users add key", "<b>ada</b>");
        driver.click("identity.users add");
        driver.type("identity.users.<b>ada</b>.password", "typed-and-masked");
        QCOMPARE(driver.find<QLineEdit>("identity.users.<b>ada</b>.password")->echoMode(),
                 QLineEdit::Password);
        driver.type("identity.api_token", "short");
        driver.awaitText("identity.api_token note", "The module refuses this value");
        driver.type("identity.api_token", "long-enough-token");
        QTest::keyClick(driver.find<QLineEdit>("identity.api_token"), Qt::Key_Return);
        driver.type("search", "algo");
        QTest::keyClick(driver.find<QComboBox>("identity.algorithm"), Qt::Key_End);
        driver.type("search", "extra");
        choose(driver, "publish.extra", "Set to null");

        // The draft is there when the wizard opens again.
        driver.click("Close");
        driver.click("New cluster");
        driver.click("Next");
        driver.awaitText("form note", "your draft");
        driver.click("Next");
        driver.awaitRows("plan", "identity.random_password.user[\"<b>ada</b>\"]");
        driver.click("Accept");
        driver.awaitText("task title", "lab is ready", 120);
        driver.click("Next");
        driver.awaitText("outputs", "ecdsa-sha2");
        QVERIFY(json({"show", "lab"})["inputs"]["publish.extra"].isNull());
        driver.openView("Resources");
        driver.awaitRows("resources", "publish\tvault_kv_secret_v2\tall");
        driver.openView("Credentials");
        driver.click("Renew the credentials");
        driver.awaitText("task title", "Renewed to version 2", 120);
        QVERIFY(!driver.allText().contains("typed-and-masked") &&
                !driver.allText().contains("long-enough-token"));
    }
};

SUITE(AnyModuleTest, "any_module")

} // namespace hpcdeck

#include "any_module_test.moc"
