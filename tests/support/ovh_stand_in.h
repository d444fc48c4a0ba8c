#pragma once

#include "tests/support/sandbox.h"
#include "tests/support/servers.h"

namespace hpcdeck {

// The stand-in for OVH's API that is in ovh_api/, whose server.py says how it is steered.
class OvhStandIn {
public:
    static constexpr auto projectId = "0123456789abcdef0123456789abcdef";

    // `machines` says what runs its instances: "records", "light" or "virtual".
    explicit OvhStandIn(const Sandbox& box, const QString& machines = "records");
    ~OvhStandIn();

    // What OVH's provider reads from its environment, as NAME=VALUE.
    QStringList variables() const;
    // Gives hpcdeck an account for it, with these lines laid over the right ones.
    void addAccount(const QString& name, const QStringList& changed = {}) const;

    QJsonArray steer(const QString& what, const QJsonValue& value = QJsonObject()) const;
    void set(const QJsonObject& settings) const { steer("settings", settings); }
    void fail(const QJsonObject& fault) const { steer("faults", QJsonArray{fault}); }
    // Each as "KIND NAME", sorted.
    QStringList resources() const;
    // The kind of each that costs money, sorted.
    QStringList bill() const;
    bool wasCalled(const QString& pattern) const;
    QString idOf(const QString& kind, const QString& nameEnd = {}) const;

private:
    const Sandbox& m_box;
    QString m_address;
    std::optional<Server> m_server;
};

// Fills the folder with a script that has a cloud's module less its provider, and applies only its keys.
// Returns the user data of the head and of the group compute.
QJsonObject userDataOfCloud(const QString& folder);

} // namespace hpcdeck
