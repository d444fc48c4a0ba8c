#include "interruption.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class OvhKillTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aKillAtAnyOrderIsRecovered_data() { addOrderRows(); }
    void aKillAtAnyOrderIsRecovered() { interruptAndRecover(Interruption::Kill); }
};

SUITE(OvhKillTest, "ovh_kill")

} // namespace hpcdeck

#include "ovh_kill_test.moc"
