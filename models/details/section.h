#pragma once

#include <QList>
#include <QString>

namespace hpcdeck::details {

// A titled group of names and values, on the page of a node, a job or an entry.
struct DetailSection {
    QString title;
    QList<std::pair<QString, QString>> fields;
};

} // namespace hpcdeck::details
