#include "services/core/files.h"
#include "tests/support/entries.h"
#include "tests/support/forms.h"
#include "tests/support/suites.h"
#include <QJsonDocument>

namespace hpcdeck {

// A small entry of our own, with Google's real provider.
class EntryGoogleTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    CloudStandIn m_cloud{m_box, "google", "records"};
    QString m_values = m_box.write("c.tfvars", R"(project_id = "research"
region = "europe-west4"
zone   = "europe-west4-a")");

    QStringList create(const QStringList& inputs = {}) const
    {
        return createFrom(fixture("autoscaled"), m_values, inputs);
    }

private Q_SLOTS:
    void initTestCase()
    {
        enterWorldOf(m_cloud, m_box);
        addGoogleAccount(m_cloud, m_box);
    }

    void aKeyThatGoogleDoesNotKnowIsNamed()
    {
        VERIFY_HAS(must({"account", "check", "prod"}), "research");
        QJsonObject key = m_cloud.steer("key")[0].toObject();
        key["private_key"] = must(Command{"openssl", {"genrsa", "2048"}});
        must({"account", "add", "old", "--provider", "google", "--from",
              m_box.write("old.json", QJsonDocument(key).toJson())});
        VERIFY_HAS(must({"account", "check", "old"}, 3), "Google Cloud does not accept the account's login");
        must({"account", "remove", "old", "--provider", "google", "--yes"});
    }

    void theFormHasListsThatFollowEachOther()
    {
        FormDriver driver(m_box.services(), fixture("autoscaled"));
        driver.openAll();
        QVERIFY(eventually([&] { return driver.row("project_id").choices == QStringList("research"); }));
        driver.type("project_id", "research");
        driver.type("region", "europe-west4");
        QVERIFY(eventually([&] {
            return driver.row("zone").choices == QStringList({"europe-west4-a", "europe-west4-b"});
        }));
        driver.type("zone", "europe-west4-b");
        QVERIFY(eventually([&] { return driver.row("machine_type").choices.size() == 5; }));
        QCOMPARE(driver.row("machine_type").notes.last(), "4 vCPUs, 16 GiB");
    }

    void whatIsMissingIsNamedBeforeAnythingIsMade()
    {
        VERIFY_HAS(must(create(), 2), "clean-up is not installed. Destroy runs it.");
        const QString program = m_box.write(
            "bin/clean-up", "#!/bin/sh\n[ \"$CLOUDSDK_AUTH_ACCESS_TOKEN\" = ya29.of-the-stand-in ]\n");
        QFile::setPermissions(program, QFile::ReadOwner | QFile::ExeOwner);
        qputenv("PATH", qgetenv("PATH") + ':' + m_box.path("bin").toUtf8());

        m_cloud.set({{"apis_off", QJsonArray{"iam.googleapis.com"}}});
        VERIFY_HAS(must(create(), 2), "gcloud services enable --project research iam.googleapis.com");
        m_cloud.set({{"apis_off", QJsonArray()}});
        VERIFY_HAS(must(create({"project_id=reserch"}), 2), "Google Cloud has no project \"reserch\"");
        VERIFY_HAS(must(create({"zone=us-central1-a"}), 2), "there is no zone \"us-central1-a\"");
        VERIFY_HAS(must(create({"machine_type=n2-standard4"}), 2), "Did you mean n2-standard-4?");
        QCOMPARE(m_cloud.resources(), QStringList());
    }

    // The network is imported, and what cannot be is found by its label.
    void aKillAtEachKindOfResourceIsRecovered()
    {
        const QStringList recover{"recover", "c", "--yes"};
        killAtCall(create(), "POST .*/networks$", m_cloud, m_box);
        killAtCall(recover, "POST .*/instanceTemplates$", m_cloud, m_box);
        killAtCall(recover, "POST .*/instances$", m_cloud, m_box);
        must(recover);
        QCOMPARE(m_cloud.resources().filter("instanceTemplates").size(), 2);
        QCOMPARE(m_cloud.bill(), QStringList("instances"));
        QCOMPARE(json({"drift", "c"}), QJsonArray());
    }

    void theAutoscalersNodesAreTheClusters()
    {
        m_cloud.steer("autoscale", QJsonObject{{"count", 3}});
        QCOMPARE(json({"drift", "c"}), QJsonArray());
        QCOMPARE(json({"cloud", "leftovers", "prod"}), QJsonArray());
        must({"recover", "c", "--yes"});
        QCOMPARE(m_cloud.bill(), QStringList(4, "instances"));
    }

    void replacingTheControllerNeedsConsent()
    {
        const QStringList change{"change", "c", "--var", "zone=europe-west4-b", "--yes"};
        const QString said = must(change, 2);
        VERIFY_HAS(said, "The controller is deleted, with its disk.");
        VERIFY_HAS(said, "--consent lose-data");
        VERIFY_HAS(m_cloud.idOf("instances", "controller"), "europe-west4-a");
        must(change + QStringList{"--consent", "lose-data"});
        VERIFY_HAS(m_cloud.idOf("instances", "controller"), "europe-west4-b");
    }

    void destroyTakesTheAutoscalersNodesToo()
    {
        VERIFY_HAS(must({"destroy", "c", "--yes"}, 2), "c-node-2");
        requireDestroyLeavesNothing(m_cloud);
        QCOMPARE(filesWith("ya29.", m_box), QStringList());
    }
};

SUITE(EntryGoogleTest, "entry_google")

} // namespace hpcdeck

#include "entry_google_test.moc"
