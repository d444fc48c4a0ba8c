#include "services/core/error.h"
#include "services/core/moment.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/actions/typed_values.h"
#include "tests/support/samples.h"
#include "tests/support/suites.h"

#include <ctime>

namespace hpcdeck {

// What local nodes cannot show: GPUs, and the operator's clock changing.
class ImpactTest : public QObject {
    Q_OBJECT

    static slurm::Impact impactOn(const QByteArray& jobs, const slurm::ActionSet& set, const QString& verb,
                                  const QStringList& targets)
    {
        const slurm::SharedSnapshot now =
            snapshotOf(nodeText("g1", {"Gres=gpu:4"}) + nodeText("g2", {"Gres=gpu:2"}) +
                           nodeText("g3", {"Gres=gpu:8", "State=DOWN"}),
                       jobs);
        return slurm::impactOf(slurm::makeAction(set, verb, targets, {{"reason", "fan"}}, *now).effect, *now);
    }
    static QString outcomeOf(const std::function<QString()>& read)
    {
        try {
            return read();
        } catch (const Error& error) {
            return error.summary() + ' ' + error.advice();
        }
    }

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
        tzset();
    }

    void onlyWhatIsInServiceIsLost()
    {
        const auto asking = [](const QByteArray& id, const QByteArray& gpus) {
            return jobText(id, "PENDING", "Resources", "job", {}, "cpu=2,node=1,gres/gpu=" + gpus);
        };
        const slurm::Impact impact = impactOn(asking("1", "2") + asking("2", "4") + asking("3", "8"),
                                              slurm::nodeActions(), "drain", {"g1", "g3"});
        VERIFY_HAS(impact.sentences.join(' '), "Partition main loses 8 of 16 CPUs and 4 of 6 GPUs.");
        QCOMPARE(impact.stranded, QStringList("2"));
    }

    void anArraysTasksAreCounted()
    {
        const auto ended = [](const QStringList& ids) {
            return impactOn(jobText("4_[1-9]", "PENDING", "Priority"), slurm::jobActions(), "cancel", ids)
                .jobsEnded;
        };
        QCOMPARE(ended({"4"}), 9);
        QCOMPARE(ended({"4_[1-9]"}), 9);
        QCOMPARE(ended({"4_[2-4]", "4_7"}), 4);
        QCOMPARE(ended({"4_12"}), 0);
    }

    void aTimeMeansOneMomentOrIsRefused()
    {
        const auto read = [](const QString& text) {
            return outcomeOf([&] { return futureMoment(text).toString(Qt::ISODate); });
        };
        QCOMPARE(read("2036-07-01 9:30"), "2036-07-01T07:30:00Z");
        QCOMPARE(read("2036-10-26T02:30+01:00"), "2036-10-26T01:30:00Z");
        QCOMPARE(read("2036-10-26 02:30"), "2036-10-26 02:30 is ambiguous here. Write "
                                           "2036-10-26T02:30:00+02:00 or 2036-10-26T02:30:00+01:00.");
        VERIFY_HAS(read("2036-03-30 02:30"), "does not exist here");
        VERIFY_HAS(read("2020-01-01"), "2020-01-01 00:00 CET is in the past");
        VERIFY_HAS(read("2036-02-30"), "is no time");
    }

    void aLimitIsReadAsSlurmReadsIt()
    {
        const auto read = [](const QString& text) {
            return outcomeOf([&] { return slurm::timeLimitFrom(text, "the limit"); });
        };
        QCOMPARE(read("90"), "01:30:00");
        QCOMPARE(read("2:30"), "00:03:00");
        QCOMPARE(read("1-2"), "1-02:00:00");
        QCOMPARE(read(" 36H "), "1-12:00:00");
        VERIFY_HAS(read("+10m"), "Write the whole limit");
    }
};

SUITE(ImpactTest, "impact")

} // namespace hpcdeck

#include "impact_test.moc"
