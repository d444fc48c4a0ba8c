#include "tests/support/suites.h"

#include <QApplication>

int main(int argc, char** argv)
{
    // The same widgets and events as on a display, and no window in the way of whoever runs the tests.
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    return hpcdeck::runSuite(argc, argv);
}
