#pragma once

#include "services/cloud/project.h"
#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// Whether it orders its machines by the inputs of the contract.
bool hasCloudInputs(const catalog::Module& module);

// Throws without an account.
std::unique_ptr<cloud::Project> openProject(const Cluster& cluster, Services& services, Progress& progress);
// Null without an account or an adapter, and where a script may compute which project it is.
std::unique_ptr<cloud::Project> projectOf(const Cluster& cluster, Services& services, Progress& progress);

// What a deployment's folder asks its cloud for.
struct CloudOrder {
    store::ClusterSpec spec;
    QJsonObject inputs; // With the module's defaults.
    // Where a script computes inputs, only a plan knows the spec, and this has that of the last one.
    bool isFromInputs = false;

    static CloudOrder of(const Cluster& cluster);
};

// Throws where the account cannot have that cluster, notes its price in the record, and proposes the inputs
// that the project decides, and `prices` where the head needs it. Returns a sentence on that for the review,
// which is empty where no cloud bills it. `before` is the spec that it has now.
QString checkCloudOrder(CloudOrder order, const store::ClusterSpec& before, Operation& operation);

// For those of the nodes whose flavor loses its local disks when it is switched off.
void requireConsentToWipe(const QStringList& nodes, const Operation& operation);

// "0.155 EUR".
QString moneyText(double amount, const QString& currency);
// "0.155 EUR an hour, or 113.15 EUR a month".
QString priceText(const cloud::Price& price);

} // namespace hpcdeck::deploy
