#include "ui/terminal/pages/cluster_pages.h"

#include "models/details/credential_details.h"
#include "models/details/entry_details.h"
#include "models/details/finding_details.h"
#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "services/credentials/handover.h"
#include "services/credentials/people.h"
#include "ui/terminal/deck.h"
#include "ui/terminal/pages/menu_page.h"
#include "ui/terminal/pages/table_menus.h"
#include "ui/terminal/pages/text_page.h"

namespace hpcdeck::terminal {

namespace {

void offerKeys(Deck& deck, const QString& cluster)
{
    QList<tables::Link> links;
    for (const cluster::Credential& key : cluster::allCredentials().mid(1)) {
        links << tables::Link{.title = details::labelOf(key) + "…",
                              .cluster = cluster,
                              .action = "renew key",
                              .argument = key.name};
    }
    links << tables::Link{.title = "The password and all keys…", .cluster = cluster, .action = "rotate"};
    deck.push(new MenuPage(deck, "Renew", itemsOf(deck, links)));
}

} // namespace

FindingsPage::FindingsPage(Deck& deck, const QString& cluster)
    : TablePage(deck, cluster, "Findings", "finding")
{
    leaveLastCellCut();
    whenEmpty = "Nothing is known to be wrong.";
}

void FindingsPage::refresh()
{
    const QList<Finding> findings =
        subject().isEmpty() ? fleet::problemsOf(deck().fleet().summaries())
                            : deck().fleet().summary(subject()).value_or(fleet::Summary()).findings;
    const tables::SharedTable table = tables::briefFindingsTable(findings);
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
    QList<tables::Link> links = details::remediesOf(finding);
    if (links.isEmpty() && subject().isEmpty() && !finding.cluster.isEmpty()) {
        links << tables::Link{.title = "Open its cluster", .cluster = finding.cluster, .view = "overview"};
    }
    // Enter is also the key that only looks, so an action that it starts asks first.
    static const QStringList keyNames{"enter", "f", "R"};
    QList<Binding> keys;
    for (const tables::Link& link : links.mid(0, keyNames.size())) {
        keys << Binding{keyNames[keys.size()], link.title.toLower(), [this, link] { deck().visit(link); }};
    }
    if (const std::optional<tables::Link> link = details::acknowledgementOf(finding)) {
        keys << Binding{"a", link->title.toLower(), [this, link] { deck().visit(*link); }};
    }
    return keys + TablePage::bindings();
}

void OverviewPage::refresh()
{
    FindingsPage::refresh();
    const monitor::SharedView view = deck().fleet().view(subject());
    if (view != m_view) {
        m_view = view;
        m_figures = view ? details::figuresOf(*view->snapshot) : QList<details::Figure>();
    }
}

paint::Element OverviewPage::draw(QSize size)
{
    using namespace paint;
    const fleet::Summary summary = deck().fleet().summary(subject()).value_or(fleet::Summary());
    Elements lines;
    for (const details::Figure& figure : std::as_const(m_figures)) {
        if (figure.applies) {
            const int barWidth = std::clamp(size.width() - 70, 0, 24);
            const Element line = ftxui::hbox(
                {words(' ' + fitted(figure.title, 18), tables::Tone::Muted), strong(fitted(figure.value, 17)),
                 figure.share ? bar(*figure.share, barWidth) : words(QString(barWidth, ' ')),
                 words("  " + fitted(figure.notes.join(", "), size.width() - barWidth - 38))});
            lines.push_back(deck().clicks().onAny(line, [this, link = figure.link] { deck().visit(link); }));
        }
    }
    lines << Elements{words({}),
                      ftxui::hbox({words(" "), ftxui::bold(marked(tables::Cell::state(
                                                   details::verdictOf(summary), summary.health().tone)))})};
    const int room = size.height() - static_cast<int>(lines.size());
    if (!summary.findings.isEmpty()) {
        lines.push_back(FindingsPage::draw({size.width(), room}));
    } else if (m_view) {
        details::DetailSection users{"Top users"};
        for (const details::Figure& user : details::topUsersOf(*m_view->snapshot)) {
            users.fields.emplace_back(user.title, user.value + " in " + user.notes.join(", "));
        }
        lines << Elements{words({})}
              << (users.fields.isEmpty() ? Elements() : linesOf({users}, size.width()));
    } else if (const tables::SharedTable outputs = tables::outputsTable(summary.cluster.deployment);
               outputs->rowCount() > 0) {
        details::DetailSection section{"Outputs"};
        for (int row = 0; row < std::min(outputs->rowCount(), room); ++row) {
            section.fields.emplace_back(outputs->cell(row, 0).text, outputs->cell(row, 1).text.trimmed());
        }
        lines << Elements{words({})} << linesOf({section}, size.width());
    }
    return Scroll().window(lines, size.height());
}

Page* makeJournalPage(Deck& deck)
{
    auto* page = new TablePage(deck, {}, "Activity", "operation");
    page->memoryName = "journal";
    page->whenEmpty = "Nothing has been done yet.";
    page->onRefresh = [&services = deck.services(), page] {
        page->load([&services] { return tables::journalTable(services.journal.entries(), true); });
    };
    return page;
}

Page* makeCredentialsPage(Deck& deck, const QString& cluster)
{
    const auto read = [&services = deck.services(), cluster] {
        const Cluster own = services.store.cluster(cluster);
        QList<details::DetailSection> sections;
        for (const auto& [title, path] : {std::pair{"User", own.credentialsRef},
                                          {"Admin", own.adminRef},
                                          {"Secret outputs", own.deployment.secretOutputs}}) {
            if (!path.isEmpty()) {
                sections << details::DetailSection{
                    title,
                    {{"Reference", path},
                     {"Entry", details::glanceAt(services.vault(own).describe(path), own)}}};
            }
        }
        if (cluster::can(own, cluster::Ability::ManageAccess)) {
            details::DetailSection keys{"Keys"};
            for (const cluster::Credential& key : cluster::allCredentials().mid(1)) {
                keys.fields.emplace_back(details::labelOf(key), details::standingOf(key, own).text);
            }
            sections << keys;
        }
        for (const store::Login& login : own.deployment.logins) {
            const QString text =
                credentials::handoverOf(credentials::asSeenBy(login.name, own), services).text();
            sections << details::DetailSection{"To hand over to the " + login.name, {{{}, text.trimmed()}}};
        }
        if (cluster::can(own, cluster::Ability::HandOver) && own.deployment.logins.isEmpty()) {
            sections << details::DetailSection{
                "To hand over", {{{}, credentials::handoverOf(own, services).text().trimmed()}}};
        }
        return sections.isEmpty()
                   ? QList<details::DetailSection>{{"hpcdeck keeps no credentials for this cluster."}}
                   : sections;
    };
    auto* page = new TextPage(deck, cluster, "Credentials");
    page->onRefresh = [&deck, page, cluster, read, seen = QString()]() mutable {
        const Cluster own = deck.fleet().summary(cluster).value_or(fleet::Summary()).cluster;
        page->ownBindings.clear();
        if (cluster::can(own, cluster::Ability::Renew)) {
            page->ownBindings << Binding{"R", "renew", [&deck, cluster] { deck.go("renew", cluster); }};
        }
        if (cluster::can(own, cluster::Ability::RenewSecrets)) {
            page->ownBindings << Binding{"S", "renew a secret",
                                         [&deck, cluster] { deck.go("secret", cluster); }};
        }
        if (cluster::can(own, cluster::Ability::ManageAccess)) {
            page->ownBindings << Binding{"K", "renew keys", [&deck, cluster] { offerKeys(deck, cluster); }};
        }
        if (cluster::can(own, cluster::Ability::LogInAsAdmin)) {
            page->ownBindings << Binding{"A", "who can get in",
                                         [&deck, cluster] { deck.go("audit", cluster); }};
        }
        if (const QString stamp = details::stampOfCredentials(own); std::exchange(seen, stamp) != stamp) {
            page->load(read);
        }
    };
    return page;
}

} // namespace hpcdeck::terminal
