#include "interruption.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class OvhStopTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aStopAtAnyOrderIsRecovered_data() { addOrderRows(); }
    void aStopAtAnyOrderIsRecovered() { interruptAndRecover(Interruption::Stop); }
};

SUITE(OvhStopTest, "ovh_stop")

} // namespace hpcdeck

#include "ovh_stop_test.moc"
