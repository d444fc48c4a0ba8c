#include "provision_bench.h"

#include "measure.h"
#include "services/credentials/rotate.h"
#include "services/deploy/operation.h"
#include "services/vault/embedded.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"

namespace hpcdeck {

void benchVault()
{
    constexpr int entries = 10'000;
    constexpr int sampled = 20;
    const Sandbox box;
    const OwnVault server(box.path("vault"));
    const auto path = [](int index) { return QString("team%1/entry%2").arg(index / 100).arg(index); };
    QList<vault::VaultRequest> writes;
    for (int index = 0; index < entries; ++index) {
        writes << vault::VaultRequest{
            "POST", "secret/data/" + path(index), {{"data", QJsonObject{{"password", "x"}}}}};
    }
    vault::VaultSession(server.settings()).send(writes);

    const double ours = race({hpcdeckCommand({"vault", "ls", "-r", "-l", "secret", "--json"})}, 3)[0];
    Command program{vault::embedded::program(), {"kv", "metadata", "get", "secret/" + path(0)}};
    program.environment.insert("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    const double loop = race({program}, sampled)[0] * entries;
    report("10,000 Vault entries with metadata",
           seconds(ours) + ", " + ratio(ours, loop) + " of the loop's " + seconds(loop));
}

void benchLife()
{
    Sandbox box;
    // The first builds the node image, if need be.
    must({"create", "c", "--provider", "local", "--yes"});
    report("a three-node cluster, to ready", seconds(timeOf([] {
               must({"create", "timed", "--provider", "local", "--yes"});
           })));
    must({"destroy", "timed", "--yes"});

    QList<double> ours;
    QList<double> bare;
    Progress unheard;
    for (int round = 0; round < 3; ++round) {
        ours << timeOf([] { must({"rotate", "c", "--yes"}); });
        deploy::Operation::look("c", box.services(), unheard, [&](deploy::Operation& operation) {
            operation.folder().propose(
                {{"credentials_version", credentials::nextMarker(operation.cluster.deployment.marker, {})}});
            operation.folder().commit();
            const tofu::Tofu tofu = operation.tofu();
            bare << timeOf([&] { tofu.apply(tofu.plan({}, unheard), unheard); });
        });
    }
    std::sort(ours.begin(), ours.end());
    std::sort(bare.begin(), bare.end());
    report("a renewal", seconds(ours[1]) + ", " + ratio(ours[1], bare[1]) + " of a bare plan and apply's " +
                            seconds(bare[1]));
}

} // namespace hpcdeck
