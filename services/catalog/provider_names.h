#pragma once

#include <QJsonObject>
#include <QStringList>

// What the catalog must know of providers, which lie above it. It is all in resources/providers.json.
namespace hpcdeck::catalog {

// The provider of a module that makes nothing in any cloud.
QString providerWithoutCloud();
// The providers whose accounts resources of these types need, the main one first.
QStringList providersOfResources(const QStringList& types);

// Those that the hpc module has a folder for, the one without a cloud first.
QStringList hpcProviders();
// The cloud.json of that folder; empty where there is none.
QJsonObject descriptionOfProvider(const QString& provider);

} // namespace hpcdeck::catalog
