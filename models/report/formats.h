#pragma once

#include "services/report/report.h"

namespace hpcdeck::report {

// One page that needs no other file, and runs no script.
QByteArray toHtml(const Report& report);
// One table, with a row for the total and for each cluster, account and user.
QByteArray toCsv(const Report& report);
QJsonObject toJsonObject(const Report& report);

// Throws unless the name ends in .html or .csv.
void requireReportFile(const QString& path);
// Asks before it replaces a file, makes the report, and writes it in the format that the name says.
Report writeReport(const Request& request, const QString& path, Services& services, Progress& progress);

} // namespace hpcdeck::report
