#pragma once

#include "services/core/finding.h"

#include <QJsonObject>

#include <optional>

namespace hpcdeck::providers {

struct Region {
    QString name;
    QString location;
};

// At list prices, before tax.
struct Price {
    static constexpr int hoursPerMonth = 730;

    double perHour = 0;
    QString currency;

    double perMonth() const { return perHour * hoursPerMonth; }
};

struct Flavor {
    QString name;
    int vcpus = 0;
    qint64 memoryMb = 0;
    std::optional<int> gpus;
    int available = 0; // How many more the quota allows.
    std::optional<Price> price;
};

// Something that exists in the account's project.
struct CloudResource {
    QString type; // As OpenTofu calls it.
    QString name;
    QString id;   // As in OpenTofu's state.
    QString path; // By which the API knows it.
    bool holdsData = false;
};

// What a cloud's own API tells of one account. Each call may wait for the network, and throws an Error that
// names the cause. One thread uses it.
class CloudApi {
public:
    virtual ~CloudApi() = default;

    // One finding for each thing that a cluster needs of the account. It orders nothing.
    virtual QList<Finding> check() = 0;
    // Those that have instances.
    virtual QList<Region> regions() = 0;
    virtual QList<Flavor> flavors(const QString& region) = 0;
    virtual QStringList images(const QString& region) = 0;

    // These take all inputs of the hpc module, its defaults included.

    // Throws where the project cannot have that cluster, given what the deployment has in it already.
    virtual void requireRoomFor(const QJsonObject& inputs, const QString& deploymentId) = 0;
    virtual Price priceOf(const QJsonObject& inputs) = 0;
    // Of all but its instances.
    virtual Price priceWhileStopped(const QJsonObject& inputs) = 0;
    // A free value for each input that no two clusters may share, and whose value is taken.
    virtual QJsonObject freeValuesFor(const QJsonObject& inputs) = 0;

    // All of the types that the hpc module makes, in an order in which they can be deleted.
    virtual QList<CloudResource> resources() = 0;
    // The types that `resources` lists.
    virtual QStringList resourceTypes() const = 0;
    // Whether the cloud itself says that there is no such thing. It is asked of types whose absence stops
    // every plan.
    virtual bool isGone(const QString& type, const QString& id) = 0;
    // It returns once they are gone.
    virtual void remove(const QList<CloudResource>& resources) = 0;

    // These take the ids of instances, wait until all are in that state, and return those that do not exist.
    virtual QStringList stopInstances(const QStringList& ids) = 0;
    virtual QStringList startInstances(const QStringList& ids) = 0;
    // A sentence on what a stopped cluster is billed for.
    virtual QString billedWhileStopped() const = 0;
};

} // namespace hpcdeck::providers
