#pragma once

#include <QString>

// The suites named contract_* run once for each cloud. CTest says which, and on what machines.
namespace hpcdeck {

inline QString testedCloud()
{
    return qEnvironmentVariable("HPCDECK_TEST_CLOUD");
}

// "light" or "virtual".
inline QString testedMachines()
{
    return qEnvironmentVariable("HPCDECK_TEST_MACHINES", "virtual");
}

} // namespace hpcdeck
