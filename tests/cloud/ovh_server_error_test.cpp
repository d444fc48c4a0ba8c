#include "interruption.h"
#include "tests/support/suites.h"

namespace hpcdeck {

class OvhServerErrorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aServerErrorAtAnyOrderIsRecovered_data() { addOrderRows(); }
    void aServerErrorAtAnyOrderIsRecovered() { interruptAndRecover(Interruption::ServerError); }
};

SUITE(OvhServerErrorTest, "ovh_server_error")

} // namespace hpcdeck

#include "ovh_server_error_test.moc"
