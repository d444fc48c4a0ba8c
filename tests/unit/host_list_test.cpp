#include "services/slurm/host_list.h"
#include "tests/support/suites.h"

#include <QRandomGenerator>

namespace hpcdeck {

class HostListTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void expandsWithZeros()
    {
        QCOMPARE(slurm::expandHostList("n[08-11,20],gpu[1-2]-ib"),
                 QStringList({"n08", "n09", "n10", "n11", "n20", "gpu1-ib", "gpu2-ib"}));
        QCOMPARE(slurm::expandHostList("r[1-2]n[9-10] x"),
                 QStringList({"r1n9", "r1n10", "r2n9", "r2n10", "x"}));
    }

    void refusesWhatIsMalformedOrHuge()
    {
        for (const char* list : {"n[1-999999999]", "a[1-1000]b[1-1000]", "n[5-1]", "n[1-", "n[]", "n]",
                                 "n[a]", "a;b", "$(x)", "n[1-99999999999999999999]"}) {
            QVERIFY2(errorOf([&] { slurm::expandHostList(list); }).kind() == Error::Kind::Input, list);
        }
    }

    void foldsRuns()
    {
        QCOMPARE(slurm::foldHostList({"n10", "n08", "n09", "n20", "login", "g9-ib", "g10-ib"}),
                 "g9-ib,g10-ib,login,n[08-10,20]");
    }

    void foldingThenExpandingLosesNoName()
    {
        QRandomGenerator random(1);
        for (int round = 0; round < 500; ++round) {
            QSet<QString> names;
            for (int count = random.bounded(30); count > 0; --count) {
                names << QStringList{"n", "r1n", "a-"}[random.bounded(3)] +
                             QString::number(random.bounded(120)).rightJustified(random.bounded(4), '0') +
                             (random.bounded(4) == 0 ? "-ib" : "");
            }
            const QStringList back = slurm::expandHostList(slurm::foldHostList(names.values()));
            QCOMPARE(back.size(), names.size());
            QCOMPARE(QSet<QString>(back.begin(), back.end()), names);
        }
    }
};

SUITE(HostListTest, "host_list")

} // namespace hpcdeck

#include "host_list_test.moc"
