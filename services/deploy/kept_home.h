#pragma once

#include "services/cloud/project.h"
#include "services/deploy/operation.h"

// The volume of a cluster that was destroyed. Its name is the mark, in a cloud as on this machine, so that it
// is found from anywhere. Vault has the inputs that go with it.
namespace hpcdeck::deploy {

struct KeptHome {
    QString name; // Of the cluster that had it.
    QString id;   // Of that deployment.
    QString provider;
    QString account;
    QJsonObject project;    // The input that names it, where it is not the account's own.
    cloud::Resource volume; // On this machine, its path is a folder.
    std::optional<cloud::Price> price;
};

bool isNameOfKeptHome(const QString& name);

// Those of this machine, and of each account. It warns of an account that cannot be asked, and then clears
// `isComplete`.
QList<KeptHome> keptHomes(Services& services, Progress& progress, bool* isComplete = nullptr);
// By its cluster's name, or by its id. Throws unless there is exactly one.
KeptHome keptHomeCalled(const QString& name, Services& services, Progress& progress);
// The inputs of the cluster that had it, less those that were its own; empty where this Vault lacks them.
QJsonObject inputsKeptWith(const KeptHome& home, Services& services);
// The image on which its queue and its database were written.
QString imageKeptWith(const QString& id, vault::Vault& vault);
void deleteKeptHome(const KeptHome& home, Services& services, Progress& progress);
void forgetKeptHome(const QString& id, vault::Vault& vault);

// Marks the cluster's volume, and takes it out of the deployment. It can be repeated.
void keepHome(Operation& operation);

} // namespace hpcdeck::deploy
