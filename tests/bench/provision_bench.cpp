#include "provision_bench.h"

#include "measure.h"
#include "services/core/files.h"
#include "services/core/paths.h"
#include "services/credentials/password.h"
#include "services/deploy/operation.h"
#include "services/vault/embedded.h"
#include "tests/support/sandbox.h"
#include "tests/support/servers.h"

namespace hpcdeck {
namespace {

// The steps of a renewal of the admin's key, without hpcdeck: OpenTofu makes the key and publishes it, and
// ssh does the rest, on all nodes at once. It is given the version to make.
constexpr auto peerScript = R"sh(
set -e
apply() { tofu plan -out=plan -var "newest=$1" -var "published=$2" && tofu apply plan; }
everywhere() { xargs -P 32 -I NODE ssh -F config -i "$1" NODE "$2" <nodes; }
old=key$(($1 - 1)) new=key$1
ssh -F config -i "$old" -M -S master -f -N head
apply "$1" $(($1 - 1))
(umask 077 && tofu output -raw newest >"$new")
public=$(ssh-keygen -y -f "$new")
everywhere "$old" "echo $public | sudo tee -a /etc/ssh/admin_keys/simpladmin"
everywhere "$new" true
apply "$1" "$1"
everywhere "$new" "echo $public | sudo tee /etc/ssh/admin_keys/simpladmin"
refused=$(xargs -P 32 -I NODE sh -c "ssh -F config -i $old NODE true 2>&1; true" <nodes | grep -c denied)
[ "$refused" = "$(wc -l <nodes)" ]
ssh -F config -S master -O exit head
)sh";

constexpr auto peerModule = R"tf(
variable "newest" { type = number }
variable "published" { type = number }
provider "vault" { skip_child_token = true }
resource "tls_private_key" "admin" {
  for_each  = toset([tostring(var.newest - 1), tostring(var.newest)])
  algorithm = "ED25519"
}
resource "vault_kv_secret_v2" "admin" {
  mount     = "secret"
  name      = "peer/admin"
  data_json = jsonencode({ key = tls_private_key.admin[var.published].private_key_openssh })
}
output "newest" {
  value     = tls_private_key.admin[var.newest].private_key_openssh
  sensitive = true
}
)tf";

Command preparePeer(Sandbox& box)
{
    const Cluster cluster = box.cluster("c");
    box.write("peer/main.tf", peerModule);
    box.write("peer/key1", box.secret("c", cluster.adminRef, "ssh_private_key").toUtf8());
    box.write("peer/nodes", ("head\n" + cluster.deployment.spec.computeNodes().join('\n') + '\n').toUtf8());
    box.write("peer/known",
              ("* " + cluster.access.headKey + "\n* " + cluster.access.nodeKey + '\n').toUtf8());
    box.write("peer/config",
              QString("User simpladmin\nIdentitiesOnly yes\nBatchMode yes\nUserKnownHostsFile known\n"
                      "Host head\nHostName 127.0.0.1\nPort %1\n"
                      "Host simpl-*\nProxyCommand ssh -F config -S master -W %h:22 head\n")
                  .arg(cluster.access.port)
                  .toUtf8());
    QFile::link(paths::cache() + "/providers", makePrivateFolder(box.path("peer/terraform.d")) + "/plugins");
    Command peer{tofu::tofuProgram(), {"init"}, box.path("peer")};
    box.services().vault().session().exportTo(peer.environment);
    peer.environment.insert("TF_ENCRYPTION", tofu::encryptionFor(Secret::random()));
    peer.environment.insert("PATH", QFileInfo(peer.program).path() + ':' + qEnvironmentVariable("PATH"));
    must(peer);
    peer.program = "bash";
    return peer;
}

} // namespace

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
    must({"create", "c", "--provider", "local", "--var", "accounting=false", "--yes"});
    report("a three-node cluster without accounting, to ready", seconds(timeOf([] {
               must({"create", "timed", "--provider", "local", "--var", "accounting=false", "--yes"});
           })));
    must({"destroy", "timed", "--yes"});
    // The first fetches its packages, if need be.
    double withAccounting = 0;
    for (int round = 0; round < 2; ++round) {
        withAccounting = timeOf([] {
            must({"create", "timed", "--provider", "local", "--var", "accounting=true", "--yes"});
        });
        must({"destroy", "timed", "--yes"});
    }
    report("  with accounting", seconds(withAccounting));

    QList<double> ours;
    QList<double> bare;
    Progress unheard;
    for (int round = 0; round < 3; ++round) {
        ours << timeOf([] { must({"rotate", "c", "--yes"}); });
        deploy::Operation::look("c", box.services(), unheard, [&](deploy::Operation& operation) {
            operation.folder().propose(
                {{"credentials_version", credentials::nextMarker(operation.cluster.deployment.marker, {})}});
            operation.folder().commit();
            const std::shared_ptr<const tofu::Tofu> tofu = operation.tofu();
            bare << timeOf([&] { tofu->apply(tofu->plan({}, unheard), unheard); });
        });
    }
    std::sort(ours.begin(), ours.end());
    std::sort(bare.begin(), bare.end());
    report("a renewal", seconds(ours[1]) + ", " + ratio(ours[1], bare[1]) + " of a bare plan and apply's " +
                            seconds(bare[1]));
}

void benchKeys()
{
    Sandbox box;
    must({"create", "c", "--provider", "local", "--var", "accounting=false", "--var", "compute_node_count=32",
          "--yes"});
    const double ours = race({hpcdeckCommand({"rotate", "c", "--what", "admin-key", "--yes"})}, 3)[0];
    // It goes last, as hpcdeck does not have its keys.
    Command peer = preparePeer(box);
    QList<double> scripted;
    for (int version = 2; version <= 4; ++version) {
        peer.arguments = QStringList{"-c", peerScript, "bash", QString::number(version)};
        scripted << timeOf([&] { must(peer); });
    }
    std::sort(scripted.begin(), scripted.end());
    report("a new admin's key on 32 nodes",
           seconds(ours) + ", " + ratio(ours, scripted[1]) + " of tofu and ssh's " + seconds(scripted[1]));
}

} // namespace hpcdeck
