#pragma once

#include "models/tables/link.h"

#include <QMap>

namespace hpcdeck::details {

// A titled group of names and values, on the page of a node, a job or an entry.
struct DetailSection {
    QString title;
    QList<std::pair<QString, QString>> fields;
    QMap<QString, tables::Link> links; // By the names of the fields whose values lead somewhere.
};

} // namespace hpcdeck::details
