#include "models/forms/account_form.h"
#include "services/cloud/accounts.h"
#include "services/core/text.h"
#include "services/deploy/secret_inputs.h"
#include "tests/support/forms.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "tests/support/thread_watch.h"

namespace hpcdeck {

class ClusterFormTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    QString moduleCalled(const QString& name) const
    {
        const QByteArray variables = "variable \"token\" { type = string }\n"
                                     "variable \"size\" { type = number }\n"
                                     "variable \"extra\" { default = null }\n";
        return QFileInfo(m_box.write(name + "/main.tf", variables)).path();
    }
    QString secretAt(const QJsonValue& reference)
    {
        return QString::fromUtf8(
            deploy::secretBehind(m_box.services().vault(), reference.toString()).reveal());
    }

private Q_SLOTS:
    void aQuickQuitKeepsWhatWasJustTyped()
    {
        {
            // As in both consoles, the fleet outlives the form, and nothing outlives the fleet.
            Services services;
            const fleet::Fleet fleet(services);
            FormDriver driver(services, moduleCalled("quit"));
            driver.openAll();
            driver.type("token", "hunter");
            driver.type("extra", "{ password = \"swordfish\" }");
            driver.settle();
            driver.type("token", "hunter2");
            driver.type("size", "7");
            driver.apply("extra", forms::Verb::Stash);
        }
        const QJsonValue values = deploy::loadDraft(m_box.services().store, "quit").values;
        QCOMPARE(plainJson(values["size"]), "7");
        QCOMPARE(secretAt(values["token"]), "hunter2");
        QCOMPARE(secretAt(values["extra"]["password"]), "swordfish");
    }

    void startingOverLeavesNoSecretThatWasJustTyped()
    {
        FormDriver driver(m_box.services(), moduleCalled("over"));
        driver.type("token", "hunter2");
        const QString reference = driver.row("token").text;
        driver.form.startOver();
        driver.settle();
        QCOMPARE(driver.row("token").text, "");
        VERIFY_HAS(errorOf([&] { secretAt(reference); }).text(), "leads nowhere");
    }

    void anAccountIsSavedAndNoRowHoldsItsSecrets()
    {
        fleet::Fleet fleet(m_box.services());
        forms::AccountForm form;
        form.setText(forms::AccountForm::nameId, " prod ");
        form.setText(forms::AccountForm::cloudId, "cloudflare");
        form.setText("CLOUDFLARE_API_TOKEN", "hunter2");
        const forms::FormRow token = form.cloudRows().at(1);
        QCOMPARE(token.text, "");
        QCOMPARE(token.placeholder, "typed");

        const tasks::Task* task = form.submit(fleet);
        QVERIFY(eventually([&] { return task->state() == tasks::Task::State::Done; }));
        const cloud::Account account = cloud::findAccount(m_box.services().vault(), "cloudflare", "prod");
        QCOMPARE(secretAt("vault:" + account.reference + "#CLOUDFLARE_API_TOKEN"), "hunter2");
    }

    void theUiThreadNeverTouchesTheStoreOrVault()
    {
        const QString values = m_box.write("in.tfvars.json", R"({"token": "imported"})");
        const ThreadWatch watch;
        {
            FormDriver driver(m_box.services(), moduleCalled("threads"));
            driver.type("token", "hunter2");
            driver.settle();
            driver.form.importValues(values);
            QVERIFY(eventually([&] { return driver.form.note().contains("Imported"); }));
            driver.form.startOver();
            driver.settle();
            driver.form.startNew("local");
            driver.settle();
            driver.form.setName("typed-last");
        }
        QVERIFY(watch.callsElsewhere() > 0);
        QCOMPARE(watch.callsOnUiThread(), QStringList());
    }
};

SUITE(ClusterFormTest, "cluster_form")

} // namespace hpcdeck

#include "cluster_form_test.moc"
