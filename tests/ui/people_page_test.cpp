#include "services/core/files.h"
#include "tests/support/sandbox.h"
#include "tests/support/suites.h"
#include "window_driver.h"

namespace hpcdeck {

class PeoplePageTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::optional<WindowDriver> m_driver;
    WindowDriver& driver() { return m_driver.value(); }

    static QString submit()
    {
        return asRoot("lab",
                      "sudo -u ada sbatch --parsable -D /tmp -o /dev/null --mem=10 -t 9 --wrap 'sleep 999'");
    }

private Q_SLOTS:
    void initTestCase()
    {
        must({"create", "lab", "--provider", "local", "--var", "compute_node_count=1", "--yes"});
        m_driver.emplace(m_box.services(), QString(), "lab");
    }

    void aRosterIsImported()
    {
        driver().openView("Users");
        driver().click("Import…");
        driver().type("file", m_box.write("class.csv", "name,account\nada,physics\nADA,physics\n"));
        driver().awaitText("file note", "Row 3 of class.csv: Row 2 has the same name");
        driver().type("file", m_box.write("spring.csv", "name,account\nada,physics\nbob,physics\n"));
        driver().awaitText("impact", "It adds 2 users: ada, bob.");
        driver().click("Accept");
        driver().awaitText("outline", "In the new Slurm account physics: ada, bob.");
        driver().click("Accept");
        driver().awaitText("task title", "2 users added", 120);
        driver().awaitRows("users", "bob\tactive\tphysics");
    }

    void aLimitHoldsASecondJobUntilItIsUndone()
    {
        submit();
        driver().clickCell("users", "ada", "State");
        driver().click("Limits");
        driver().type("max_jobs", "one");
        driver().awaitText("max_jobs note", "Give a whole number");
        driver().type("max_jobs", "1");
        driver().awaitText("impact", "MaxJobs is set to 1");
        driver().click("Accept");
        driver().awaitText("command", "modify user where name=ada account=physics set MaxJobs=1");
        driver().click("Accept");
        driver().awaitRows("users", "MaxJobs=1");

        const QString second = submit();
        driver().openView("Jobs");
        driver().awaitRows("jobs", second + '\t');
        driver().clickCell("jobs", second, "State");
        driver().press("Return");
        QVERIFY(eventually(
            [&] {
                return driver().allText().contains("Running jobs: 1 of 1, for account physics, user ada");
            },
            60));
        driver().choose("Undo the last action…");
        driver().awaitText("command", "MaxJobs=-1");
        driver().click("Accept");
        QVERIFY(eventually(
            [] {
                return each(json({"jobs", "lab"}), "state") == QStringList(2, "RUNNING");
            },
            120));
    }

    void aShareAndAQosAreEditedInTheirTables()
    {
        driver().openView("Shares");
        driver().clickCell("shares", "physics", "Kind");
        driver().click("Edit");
        QCOMPARE(driver().find<QLineEdit>("fairshare")->text(), "1");
        driver().type("fairshare", "8");
        driver().type("grp_tres", "cpu=1,mem=4G");
        driver().awaitText("impact", "physics would be entitled to 80% of the cluster, up from 33%");
        driver().awaitText("impact", "1 running job would be over the limit");
        driver().click("Accept");
        driver().click("Accept");
        driver().awaitRows("shares", "physics\taccount\troot\t8");

        // A resource that is deleted from the list loses its limit.
        driver().click("Edit");
        QCOMPARE(driver().find<QLineEdit>("grp_tres")->text(), "cpu=1,mem=4G");
        driver().type("grp_tres", "mem=4G");
        driver().click("Accept");
        driver().awaitText("command", "set GrpTRES=cpu=-1,mem=4096");
        driver().click("Decline");

        driver().openView("Limits");
        driver().click("Add a QOS…");
        driver().type("name", "Short");
        driver().type("max_wall", "2h");
        driver().click("Accept");
        driver().click("Accept");
        driver().awaitRows("limits", "QOS short\ttime limit of a job");
    }

    void aReportIsWritten()
    {
        driver().openView("Usage");
        driver().click("Report…");
        driver().type("start", "this month");
        driver().type("file", m_box.path("report.pdf"));
        driver().awaitText("file note", "neither .html nor .csv");
        driver().type("file", m_box.path("report.csv"));
        driver().click("Accept");
        driver().awaitText("task title", "so far is in");
        VERIFY_HAS(readText(m_box.path("report.csv")), ",User,ada,2,0,");
    }

    void cleanupTestCase() { m_driver.reset(); }
};

SUITE(PeoplePageTest, "people_page")

} // namespace hpcdeck

#include "people_page_test.moc"
