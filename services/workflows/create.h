#pragma once

#include "services/tofu/tofu.h"
#include "services/workflows/services.h"

namespace hpcdeck {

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
};

// The request's values, with those that hpcdeck chooses for a deployment with that id.
QJsonObject valuesToCheck(const CreateRequest& request, const Module& module, const QString& id = "0");

// Plans a new cluster, has the plan reviewed, applies it, and waits until it is ready. Returns the plan's changes.
QList<Change> create(CreateRequest request, Services& with, Progress& progress);

} // namespace hpcdeck
