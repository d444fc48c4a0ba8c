#include "services/cluster/through_head.h"

#include "services/cluster/kind.h"

namespace hpcdeck::cluster {
namespace {

// Passes on cancellation, and asks nobody: many nodes are reached at once.
class Quiet : public Progress {
public:
    explicit Quiet(const Progress& outer) : m_outer(outer) {}

    bool cancelled() const override { return m_outer.cancelled(); }
    // A deployment that publishes no key for its nodes is trusted as far as its head, through which they are
    // reached.
    Answer ask(const Question& question) override { return {question.kind == Question::Kind::HostKey}; }

private:
    const Progress& m_outer;
};

} // namespace

ThroughHead::ThroughHead(const Cluster& cluster, Services& services, Progress& progress)
    : m_cluster(cluster), m_progress(progress), m_keyring(cluster.access.hostKeys)
{
    if (!can(cluster, Ability::LogInAsAdmin)) {
        throw Error::input("Checking the nodes directly needs the admin key, and " + cluster.name +
                               " has none in Vault.",
                           {}, "Open a shell on a node to look by hand.");
    }
    m_head = routeTo(cluster, Role::Admin, services).last();
    m_relay = std::make_shared<ssh::Relay>(
        std::make_unique<ssh::Connection>(ssh::Route{m_head}, m_keyring, progress));
}

std::unique_ptr<ssh::Connection> ThroughHead::connect(const QString& node)
{
    return connect(node == nameOfHead(m_cluster) ? m_head : endpointOf(node));
}

std::unique_ptr<ssh::Connection> ThroughHead::connect(const ssh::Endpoint& endpoint)
{
    Quiet quiet(m_progress);
    const bool isHead = endpoint.host == m_head.host && endpoint.port == m_head.port;
    return std::make_unique<ssh::Connection>(endpoint, isHead ? nullptr : m_relay, m_keyring, quiet);
}

Output ThroughHead::run(const QString& node, const QByteArray& script)
{
    Quiet quiet(m_progress);
    return connect(node)->run(script, quiet);
}

QStringList ThroughHead::sleepingNodes()
{
    QStringList nodes = m_cluster.deployment.spec.elasticNodes();
    if (!nodes.isEmpty()) {
        const Output listed = run(nameOfHead(m_cluster), "ls /var/lib/hpc-system/power/asleep");
        const QStringList asleep = QString::fromUtf8(listed.out).split('\n');
        nodes.removeIf([&](const QString& node) { return !asleep.contains(node); });
    }
    return nodes;
}

QString nameOfHead(const Cluster& cluster)
{
    return cluster.deployment.spec.head.name.isEmpty() ? "head" : cluster.deployment.spec.head.name;
}

} // namespace hpcdeck::cluster
