#pragma once

#include "tests/support/sandbox.h"
#include "tests/support/servers.h"

namespace hpcdeck {

// What plays a cloud's API. Its server.py, in clouds/PROVIDER, says how it is steered.
class CloudStandIn {
public:
    // `machines` says what runs its instances: "records", "light" or "virtual".
    CloudStandIn(const Sandbox& box, const QString& provider, const QString& machines);
    ~CloudStandIn();

    // One of its stand-in.json, which has what the contract's suites need to know of a cloud.
    QJsonValue fact(const char* name) const { return m_facts[name]; }
    const QString& address() const { return m_address; }
    // What its provider reads from the environment, as NAME=VALUE.
    QStringList variables() const;
    // Gives hpcdeck an account for it, with these lines laid over the right ones.
    void addAccount(const QString& name, const QStringList& changed = {}) const;
    // Of the cluster c, for the account prod. It has one compute node and no accounting, unless the inputs
    // say otherwise.
    Command create(const QStringList& inputs = {}) const;

    QJsonArray steer(const QString& what, const QJsonValue& value = QJsonObject()) const;
    void set(const QJsonObject& settings) const { steer("settings", settings); }
    void fail(const QJsonObject& fault) const { steer("faults", QJsonArray{fault}); }
    // Each as "KIND NAME", sorted.
    QStringList resources() const;
    // The kind of each that costs money, sorted.
    QStringList bill() const;
    // That of a cluster with so many instances on.
    QStringList billWith(int instances) const;
    bool wasCalled(const QString& pattern) const;
    QString idOf(const QString& kind, const QString& nameEnd = {}) const;

private:
    const Sandbox& m_box;
    QString m_provider;
    QJsonObject m_facts;
    QString m_address;
    std::optional<Server> m_server;
};

// Destroys the cluster c.
void requireDestroyLeavesNothing(const CloudStandIn& cloud);

} // namespace hpcdeck
