#pragma once

#include "services/core/finding.h"

#include <QJsonObject>
#include <QMap>
#include <QProcessEnvironment>

#include <optional>

namespace hpcdeck::cloud {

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

// One line of a region's quota.
struct Limit {
    // What every cloud counts. Its cloud.json names the rest.
    static constexpr auto instances = "instances";
    static constexpr auto vcpus = "vCPUs";
    static constexpr auto memory = "MB of memory";
    static constexpr auto volumeSize = "GB of volumes";

    QString measure;
    qint64 most = -1; // Negative where there is no limit.
    qint64 used = 0;
};

struct Flavor {
    QString name;
    QString id;
    int vcpus = 0;
    qint64 memoryMb = 0;
    std::optional<int> available; // How many more the quota allows, where it has a limit.
    std::optional<int> gpus;
    std::optional<Price> price;
    int diskGb = 0; // 0 where it boots from a volume.
    // The measures of the quota that count its vCPUs.
    QString vcpuMeasure = Limit::vcpus;
    QString spotMeasure = Limit::vcpus;

    // "4 vCPUs, 16 GiB, 1 GPU".
    QString sizeInWords() const;
};

// A value that an input may have.
struct Choice {
    QString name;
    QString note;
};

// Something that exists in the account's project.
struct Resource {
    QString type; // As OpenTofu calls it.
    QString name;
    QString id;   // As in OpenTofu's state.
    QString path; // By which the API knows it.
    QString region;
    QString flavorId; // Of an instance.
    int sizeGb = 0;   // Of a volume, or of the one that an instance boots from.
    bool isSpot = false;
    QJsonObject labels; // A catalog entry's resources have their deployment's id in the label "hpcdeck".
};

struct Instance {
    // One that is halted does not run, and is still billed in full.
    enum class Power { On, Halted, Off, Changing, Failed, Gone };

    QString id;
    QString name;
    QString status; // In the cloud's own words.
    Power power = Power::Gone;
};

// One cloud's API, for one account. It returns facts and carries out single orders: it never sees a cluster's
// inputs, and waits for nothing. Each call may throw an Error that names the cause. One thread uses it.
// A cloud of the hpc module has all of its parts, and any other those that catalog entries need.
class Adapter {
public:
    virtual ~Adapter() = default;

    // One finding for each thing that a cluster needs of the account. It orders nothing.
    virtual QList<Finding> check() = 0;
    // Throws where no cluster can be made and destroyed with it.
    virtual void requireUsable() {}
    // Throws where it may not make and revoke the credential with which a head switches its nodes.
    virtual void requireCanMakeCredential() {}

    // Its catalog.

    // Those in which a cluster can be made.
    virtual QList<Region> regions() { return {}; }
    // Without what may take other rights: their prices, and in some clouds their GPUs.
    virtual QList<Flavor> flavors(const QString& /*region*/) { return {}; }
    virtual void addGpusAndPrices(const QString& /*region*/, QList<Flavor>& /*flavors*/) {}
    virtual QStringList images(const QString& /*region*/) { return {}; }
    // Of a code that its cloud.json names; for a volume, of one GB.
    virtual std::optional<Price> priceOf(const QString& /*region*/, const QString& /*code*/) { return {}; }
    // For each of its own inputs that names something in the project.
    virtual QMap<QString, QList<Choice>> choices(const QString& /*region*/) { return {}; }
    // For the inputs whose default depends on the project. Null where the operator has to choose.
    virtual QJsonObject defaults(const QString& /*region*/) { return {}; }

    // Its quota.

    // It may leave out the measures that are not wanted.
    virtual QList<Limit> limits(const QString& /*region*/, const QStringList& /*wanted*/) { return {}; }
    // The numbers that are taken, for each input that no two clusters may share.
    virtual QMap<QString, QList<int>> takenNumbers() { return {}; }

    // Its inventory, of the types in its cloud.json. It may be of the one region that it was opened for.

    virtual QList<Resource> resources() { return {}; }
    // Whether the cloud itself says that there is no such thing. It is asked of types whose absence stops
    // every plan.
    virtual bool isGone(const QString& /*type*/, const QString& /*id*/) { return false; }
    virtual bool exists(const Resource& /*resource*/) { return false; }
    virtual void remove(const Resource& /*resource*/) {}
    virtual void renameVolume(const Resource& /*volume*/, const QString& /*name*/) {}

    // Its power.

    virtual Instance instance(const QString& id) { return {id}; }
    virtual QList<Instance> instances() { return {}; }
    // These two return false where the cloud is still busy with the instance, and has not taken the order.
    virtual bool switchOn(const Instance& /*instance*/) { return false; }
    virtual bool switchOff(const Instance& /*instance*/) { return false; }

    // For catalog entries. docs/entries.md has each cloud's kinds of list, and its checks.

    // `place` has the chosen project, region and zone. Empty where it lacks one that the list depends on.
    virtual QList<Choice> list(const QString& /*kind*/, const QJsonObject& /*place*/) { return {}; }
    // What is so instead, as a sentence; empty where the check holds.
    virtual QString failureOf(const QJsonObject& /*check*/)
    {
        return "hpcdeck knows no check for this cloud.";
    }
    // Lets the cloud's own command line use the account, for a while.
    virtual void lendLogin(QProcessEnvironment& /*environment*/) {}
    // Has the cloud replace the access keys of the resource with that id. Returns whether they have changed.
    virtual bool renewKeysOf(const QString& /*id*/) { return false; }
};

} // namespace hpcdeck::cloud
