#pragma once

#include "models/fleet/fleet.h"
#include "ui/terminal/page.h"

// The lines that are drawn around every page.
namespace hpcdeck::terminal::frame {

// On a cluster's page: its name and health, its tabs with that of `view` marked, and why it is stale.
paint::Elements header(const fleet::Fleet& fleet, const QString& subject, const QString& view, int width);
// The page's title, among the other views of its tab.
paint::Element viewRule(const Cluster& cluster, const QString& view, const Page& page, int width);
// The task that most needs a look, and how many more there are.
paint::Element taskLine(const QList<tasks::Task*>& unfinished, int width);
// Of two bindings of one key, the first counts.
paint::Elements keyLines(const QList<Binding>& bindings, int width);

} // namespace hpcdeck::terminal::frame
