#include "elastic_bench.h"
#include "form_bench.h"
#include "history_bench.h"
#include "maintenance_bench.h"
#include "provision_bench.h"
#include "slurm_bench.h"
#include "window_probe.h"

#include "people_bench.h"
#include "services/core/error.h"

#include <QCoreApplication>

int main(int argc, char** argv)
{
    using namespace hpcdeck;
    if (argc == 3 && qstrcmp(argv[1], "probe") == 0) {
        return probeWindow(argc, argv, argv[2]);
    }
    if (argc == 3 && qstrcmp(argv[1], "probe-form") == 0) {
        return probeForm(argc, argv, argv[2]);
    }
    const QCoreApplication application(argc, argv);
    const QStringList all{"life",  "keys",     "run",    "impact",   "watch", "history", "vault",
                          "form",  "commands", "window", "terminal", "sview", "load",    "memory",
                          "scale", "jobs",     "fleet",  "elastic",  "people"};
    QStringList parts = argc > 1 ? QCoreApplication::arguments().sliced(1) : all;
    // ./run gives it a network of its own.
    const QString machine = "elastic-machine";
    if (std::ranges::any_of(parts,
                            [&](const QString& part) { return !all.contains(part) && part != machine; })) {
        qWarning("The parts are: %s", qPrintable(all.join(' ')));
        return 2;
    }
    try {
        const QList<std::pair<QString, void (*)()>> apart{
            {"life", benchLife},           {"keys", benchKeys},       {"run", benchRun},
            {"impact", benchImpact},       {"history", benchHistory}, {"vault", benchVault},
            {"form", benchForm},           {"elastic", benchElastic}, {"people", benchPeople},
            {machine, benchElasticMachine}};
        for (const auto& [name, bench] : apart) {
            if (parts.removeAll(name) > 0) {
                bench();
            }
        }
        if (!parts.isEmpty()) {
            benchSlurm(parts);
        }
    } catch (const Error& error) {
        qWarning("%s", error.what());
        return 1;
    }
    return 0;
}
