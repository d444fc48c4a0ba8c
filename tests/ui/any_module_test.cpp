#include "hands.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>

namespace hpcdeck {

class AnyModuleTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    static void choose(Hands& hands, const QString& row, const QString& verb)
    {
        hands.click(row + " menu");
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        for (QAction* action : menu->actions()) {
            action->text() == verb ? action->trigger() : void();
        }
        menu->close();
    }

private Q_SLOTS:
    void theWizardDeploysAnOperatorsOwnEntry()
    {
        Hands hands(m_box.services());
        hands.click("New cluster");
        hands.type("source", m_box.path("nothing"));
        hands.click("Add to the catalog");
        hands.awaitText("offer problem", "There is no module or folder");
        hands.type("source", fixture("pair"));
        hands.click("Add to the catalog");
        hands.type("name", "lab");
        hands.click("Next");

        hands.type("identity.users add key", "<b>ada</b>");
        hands.click("identity.users add");
        hands.type("identity.users.<b>ada</b>.password", "typed-and-masked");
        QCOMPARE(hands.find<QLineEdit>("identity.users.<b>ada</b>.password")->echoMode(), QLineEdit::Password);
        hands.type("identity.api_token", "short");
        hands.awaitText("identity.api_token note", "The module refuses this value");
        hands.type("identity.api_token", "long-enough-token");
        QTest::keyClick(hands.find<QLineEdit>("identity.api_token"), Qt::Key_Return);
        hands.type("search", "algo");
        QTest::keyClick(hands.find<QComboBox>("identity.algorithm"), Qt::Key_End);
        hands.type("search", "extra");
        choose(hands, "publish.extra", "Set to null");

        // The draft is there when the wizard opens again.
        hands.click("Close");
        hands.click("New cluster");
        hands.click("Next");
        hands.awaitText("form note", "your draft");
        hands.click("Next");
        hands.awaitRows("plan", "identity.random_password.user[\"<b>ada</b>\"]");
        hands.click("Accept");
        hands.awaitText("task title", "lab is ready", 120);
        hands.click("Next");
        hands.awaitText("outputs", "ecdsa-sha2");
        QVERIFY(json({"show", "lab"})["inputs"]["publish.extra"].isNull());
        hands.openTab("Resources");
        hands.awaitRows("resources of the cluster", "publish\tvault_kv_secret_v2\tall");
        hands.openTab("Credentials");
        hands.click("Renew the credentials");
        hands.awaitText("task title", "Renewed to version 2", 120);
        QVERIFY(!hands.allText().contains("typed-and-masked") && !hands.allText().contains("long-enough-token"));
    }
};

SUITE(AnyModuleTest, "any_module")

} // namespace hpcdeck

#include "any_module_test.moc"
