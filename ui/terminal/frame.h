#pragma once

#include "ui/terminal/deck.h"

// The lines that are drawn around every page.
namespace hpcdeck::terminal::frame {

// On a cluster's page: its name and health, its tabs with the current one marked, and why it is stale.
paint::Elements header(Deck& deck, const QString& subject, int width);
// The page's title, among the other views of its tab.
paint::Element viewRule(Deck& deck, const Cluster& cluster, const Page& page, int width);
// The task that most needs a look, and how many more there are.
paint::Element taskLine(const QList<tasks::Task*>& unfinished, int width);
// Of two bindings of one key, the first counts. A click on one is that key.
paint::Elements keyLines(Deck& deck, const QList<Binding>& bindings, int width);

} // namespace hpcdeck::terminal::frame
