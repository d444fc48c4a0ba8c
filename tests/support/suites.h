#pragma once

#include "services/core/error.h"

#include <QTest>

#include <functional>

namespace QTest {

// Shows both lists whole. QtTest's own shows only their sizes where those differ.
bool qCompare(const QStringList& actual, const QStringList& expected, const char* actualCode,
              const char* expectedCode, const char* file, int line);

} // namespace QTest

namespace hpcdeck {

// Names a suite as CTest runs it: its file's name, less _test.cpp.
bool addSuite(const char* name, QObject* (*make)()) noexcept;
// Runs the suite that the first argument names. The other arguments are QtTest's.
// With --end-shared-home in its place, it is a fixture of CTest.
int runSuite(int argc, char** argv);

template <typename Suite>
QObject* makeSuite()
{
    return new Suite;
}
#define SUITE(Class, name) [[maybe_unused]] static const bool added##Class = addSuite(name, makeSuite<Class>);

// What the work throws. The test fails where it throws nothing.
Error errorOf(const std::function<void()>& work, const char* file = __builtin_FILE(),
              int line = __builtin_LINE());
bool succeeds(const std::function<void()>& work);
// Waits, with the event loop running, until the condition holds.
[[nodiscard]] bool eventually(const std::function<bool()>& condition, int seconds = 20);
// The same for a helper that cannot use QVERIFY. It throws where the time runs out.
void waitUntil(const QString& what, const std::function<bool()>& condition, int seconds = 20);

// Shows the whole text where it lacks the part.
#define VERIFY_HAS(text, part)                                                                               \
    do {                                                                                                     \
        const auto whole = QString(text);                                                                    \
        QVERIFY2(whole.contains(part), qPrintable("It says: " + whole));                                     \
    } while (false)

QString fixture(const QString& name);
QString sharedFile(const QString& name);

} // namespace hpcdeck
