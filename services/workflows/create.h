#pragma once

#include "services/catalog/module.h"
#include "services/store/services.h"
#include "services/tofu/tofu.h"

namespace hpcdeck::workflows {

struct CreateRequest {
    QString name;
    QString provider; // May be empty where the module says.
    QString module = "hpc";
    QString script; // A file or folder; without one, hpcdeck writes the script.
    QString account;
    QString requester;
    QJsonObject values;
    bool planOnly = false;
    QStringList notSecret;
    QString homeFrom; // The id of a kept home. `requestOnHome` fills it in.
};

// The request's values, with those that hpcdeck chooses for a deployment with that id.
QJsonObject valuesToCheck(const CreateRequest& request, const catalog::Module& module,
                          const QString& id = "0");

// Plans a new cluster, has the plan reviewed, applies it, and waits until it is ready. Returns the plan's
// changes.
QList<Change> create(CreateRequest request, Services& services, Progress& progress);
// The same, for a caller that has read the module already. A branch may have moved on since, so it is not
// fetched again.
QList<Change> create(CreateRequest request, catalog::Module module, Services& services, Progress& progress);

// "lab is ready", or that it is still setting itself up.
QString createdNote(const Cluster& cluster);

} // namespace hpcdeck::workflows
