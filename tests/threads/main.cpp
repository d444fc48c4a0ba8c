#include "tests/support/suites.h"
#include "thread_sanitizer.h"

int main(int argc, char** argv)
{
    const hpcdeck::OrderingApplication application(argc, argv);
    return hpcdeck::runSuite(argc, argv);
}
