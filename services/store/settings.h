#pragma once

#include "services/store/services.h"

// The settings that an operator can change, by name, for the whole product or for one cluster.
namespace hpcdeck::store {

struct Setting {
    QString name;
    QString label;
    QString help;
    QStringList choices;
    QJsonValue value;
};

// Those of the cluster, or the general ones where its name is empty.
QList<Setting> settingsOf(const Store& store, const QString& cluster = {});

// An empty text restores the default. Throws, naming the setting, where the text does not fit. The
// change is journalled.
void changeSetting(Services& services, const QString& cluster, const QString& name, const QString& text);

} // namespace hpcdeck::store
