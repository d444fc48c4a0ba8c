#pragma once

#include "services/deploy/operation.h"
#include "services/providers/cloud_api.h"

namespace hpcdeck::deploy {

// A deployment as its cloud's API sees it.
struct CloudOrder {
    std::unique_ptr<providers::CloudApi> api;
    QJsonObject inputs; // With the module's defaults.

    store::ListPrice price() const;
};

// Whether it orders its machines by the inputs that the shipped module has.
bool hasCloudInputs(const catalog::Module& module);

// Empty without an account, an API or those inputs, and where a script computes inputs, as only a plan knows
// those.
std::optional<CloudOrder> cloudOrderOf(const Cluster& cluster, Services& services, Progress& progress);

// Before a plan: throws where the account cannot have the cluster that the folder asks for, and notes its
// price in the record. Returns a sentence on that for the review, which is empty where no cloud bills it.
QString checkCloudOrder(Operation& operation);

// "0.155 EUR".
QString moneyText(double amount, const QString& currency);
// "0.155 EUR an hour, or 113.15 EUR a month".
QString priceText(const providers::Price& price);

} // namespace hpcdeck::deploy
