#pragma once

#include "models/fleet/fleet.h"

#include <QList>
#include <QString>

namespace hpcdeck::search {

// A place of both consoles that is about no one cluster. A link names it as its view.
struct Place {
    QString name;
    QString title;
    QString help;
    tasks::Task* (*start)(fleet::Fleet&) = nullptr; // Where it is a task, and no page.
};

const QList<Place>& generalPlaces();
// Null where there is none.
const Place* generalPlaceCalled(const QString& name);

} // namespace hpcdeck::search
