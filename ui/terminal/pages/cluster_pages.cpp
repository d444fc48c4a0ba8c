#include "ui/terminal/pages/cluster_pages.h"

#include "models/live/errands.h"
#include "services/core/text.h"
#include "services/workflows/handover.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck {

FindingsPage::FindingsPage(Deck& deck, const QString& cluster) : TablePage(deck, cluster, "Findings", "finding")
{
    whenEmpty = "Nothing is known to be wrong.";
}

void FindingsPage::refresh()
{
    const QList<Finding> findings =
        subject().isEmpty() ? problemsOf(deck().fleet().summaries()) : deck().fleet().summary(subject()).value_or(Summary()).findings;
    const SharedTable table = briefFindingsTable(findings);
    m_findings.clear();
    for (int row = 0; row < table->rowCount(); ++row) {
        m_findings[table->key(row)] = findings[row];
    }
    rows().setTable(table);
}

std::optional<Finding> FindingsPage::currentFinding() const
{
    return m_findings.contains(current()) ? std::optional(m_findings[current()]) : std::nullopt;
}

paint::Element FindingsPage::draw(QSize size)
{
    const std::optional<Finding> finding = currentFinding();
    paint::Elements below = finding ? paint::linesOf(*finding, size.width() - 1) : paint::Elements();
    below.resize(std::min<size_t>(below.size(), static_cast<size_t>(std::max(size.height() - 4, 0))));
    const int room = std::min(size.height() - static_cast<int>(below.size()) - 1, rows().rowCount() + 1);
    return ftxui::vbox({TablePage::draw({size.width(), room}), paint::words({}), ftxui::vbox(below)});
}

QList<Binding> FindingsPage::bindings()
{
    const Finding finding = currentFinding().value_or(Finding());
    const Remedy remedy = remedyOf(finding);
    const QString cluster = subject().isEmpty() ? finding.cluster : subject();
    const auto carryOut = [&deck = deck(), remedy, cluster] {
        remedy.start ? deck.follow(remedy.start(deck.fleet(), cluster), cluster)
                     : deck.go(remedy.title.isEmpty() ? "overview" : remedy.table.toLower() + ' ' + remedy.filter, cluster);
    };
    const bool leadsOn = !remedy.title.isEmpty() || (subject().isEmpty() && !cluster.isEmpty());
    return (leadsOn ? QList<Binding>{{"enter", remedy.title.isEmpty() ? "open its cluster" : remedy.title.toLower(), carryOut}}
                    : QList<Binding>()) +
           TablePage::bindings();
}

void OverviewPage::refresh()
{
    FindingsPage::refresh();
    const std::shared_ptr<Watch> watch = deck().fleet().watch(subject());
    if (watch && watch->view() && std::exchange(m_view, watch->view()) != watch->view()) {
        m_figures = figuresOf(*m_view->snapshot);
    }
}

paint::Element OverviewPage::draw(QSize size)
{
    using namespace paint;
    const Summary summary = deck().fleet().summary(subject()).value_or(Summary());
    Elements lines;
    for (const Figure& figure : std::as_const(m_figures)) {
        if (figure.share || !figure.title.startsWith("GPU")) {
            const int barWidth = std::clamp(size.width() - 70, 0, 24);
            lines.push_back(ftxui::hbox({words(' ' + fitted(figure.title, 18), Tone::Muted), strong(fitted(figure.value, 17)),
                                         figure.share ? bar(*figure.share, barWidth) : words(QString(barWidth, ' ')),
                                         words("  " + fitted(figure.notes.join(", "), size.width() - barWidth - 38))}));
        }
    }
    lines << Elements{words({}), ftxui::hbox({words(" "), ftxui::bold(marked(Cell::state(verdictOf(summary), summary.health().tone)))})};
    const int room = size.height() - static_cast<int>(lines.size());
    if (!summary.findings.isEmpty()) {
        lines.push_back(FindingsPage::draw({size.width(), room}));
    } else if (const SharedTable outputs = outputsTable(summary.cluster.deployment); outputs->rowCount() > 0) {
        DetailSection section{"Outputs"};
        for (int row = 0; row < std::min(outputs->rowCount(), room); ++row) {
            section.fields.emplace_back(outputs->cell(row, 0).text, outputs->cell(row, 1).text.trimmed());
        }
        lines << Elements{words({})} << linesOf({section}, size.width());
    }
    return Scroll().window(lines, size.height());
}

SlurmPage::SlurmPage(Deck& deck, const QString& cluster, SlurmList::Of what)
    : TablePage(deck, cluster, SlurmList::nounOf(what).left(1).toUpper() + SlurmList::nounOf(what).mid(1) + 's', SlurmList::nounOf(what)),
      m_list(what, rows())
{
    whileLoading = "Waiting for the cluster…";
    m_list.actsOnOne() || m_list.verbs().isEmpty() ? void() : allowMarks();
    connect(&rows(), &TableModel::arranged, this, [this] { whenEmpty = m_list.absence(); });
}

void SlurmPage::refresh()
{
    const std::shared_ptr<Watch> watch = deck().fleet().watch(subject());
    m_list.setView(watch ? watch->view() : nullptr);
}

void SlurmPage::act(const QString& verb)
{
    const QStringList keys = chosen();
    const auto start = [this, verb, keys](const QString& reason) {
        deck().follow(errands::act(deck().fleet(), subject(), m_list.action(verb, keys, reason)), subject());
    };
    const bool asks = m_list.noun() == "node" && Action::needsReason(verb.toLower());
    asks ? deck().ask({"Reason to " + verb.toLower() + ' ' + (keys.size() == 1 ? keys.first() : counted(keys.size(), "node")), start})
         : start({});
}

void SlurmPage::showDetails()
{
    deck().push(new TextPage(deck(), subject(), current(), m_list.details(current())));
}

QList<Binding> SlurmPage::bindings()
{
    static const QHash<QString, QString> keyOf{{"Drain", "d"},    {"Down", "D"}, {"Resume", "r"},  {"Reboot", "B"},  {"Up", "u"},
                                               {"Inactive", "i"}, {"Hold", "H"}, {"Release", "r"}, {"Requeue", "Q"}, {"Cancel", "x"}};
    QList<Binding> keys;
    if (!current().isEmpty()) {
        keys << Binding{"enter", "details", [this] { showDetails(); }};
        const bool allowed = deck().fleet().summary(subject()).value_or(Summary()).cluster.preferences.actions != "off";
        for (const QString& verb : allowed ? m_list.verbs() : QStringList()) {
            keys << Binding{keyOf[verb], verb.toLower(), [this, verb] { act(verb); }};
        }
    }
    return keys + TablePage::bindings();
}

Page* makeRecordPage(Deck& deck, const QString& cluster, const QString& title, SharedTable (*tableOf)(const Deployment&))
{
    auto* page = new TablePage(deck, cluster, title, title.toLower().chopped(1));
    page->onRefresh = [&deck, page, cluster, tableOf] {
        page->rows().setTable(tableOf(deck.fleet().summary(cluster).value_or(Summary()).cluster.deployment));
    };
    return page;
}

Page* makeActivityPage(Deck& deck, const QString& cluster)
{
    auto* page = new TablePage(deck, cluster, "Activity", "operation");
    page->whenEmpty = "Nothing has been done yet.";
    page->onRefresh = [&with = deck.services(), page, cluster] {
        page->load([&with, cluster] { return journalTable(with.journal.entries(cluster), cluster.isEmpty()); });
    };
    return page;
}

Page* makeCredentialsPage(Deck& deck, const QString& cluster)
{
    const auto read = [&with = deck.services(), cluster] {
        const Cluster own = with.store.cluster(cluster);
        QList<DetailSection> sections;
        for (const auto& [title, path] :
             {std::pair{"Consumer", own.credentialsRef}, {"Admin", own.adminRef}, {"Secret outputs", own.deployment.secretOutputs}}) {
            if (!path.isEmpty()) {
                const QDateTime due = path == own.credentialsRef ? own.renewalDue() : QDateTime();
                sections << DetailSection{title, {{"Reference", path}, {"Entry", glanceAt(with.vault(own).describe(path), due)}}};
            }
        }
        if (!own.credentialsRef.isEmpty() && !own.access.host.isEmpty()) {
            sections << DetailSection{"To hand over", {{{}, handoverOf(own, with).text().trimmed()}}};
        }
        return sections.isEmpty() ? QList<DetailSection>{{"hpcdeck keeps no credentials for this cluster."}} : sections;
    };
    auto* page = new TextPage(deck, cluster, "Credentials");
    page->onRefresh = [&deck, page, cluster, read, seen = std::optional<QDateTime>()]() mutable {
        const Cluster own = deck.fleet().summary(cluster).value_or(Summary()).cluster;
        page->ownBindings =
            own.isRenewable() ? QList<Binding>{{"R", "renew", [&deck, cluster] { deck.go("renew", cluster); }}} : QList<Binding>();
        std::exchange(seen, own.renewed) == own.renewed ? void() : page->load(read);
    };
    return page;
}

} // namespace hpcdeck
