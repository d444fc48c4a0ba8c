#pragma once

#include "models/fleet/fleet.h"
#include "models/forms/abandonable.h"
#include "models/forms/cloud_lists.h"
#include "models/forms/form_check.h"
#include "models/forms/form_start.h"
#include "services/cloud/accounts.h"
#include "services/workflows/create.h"

#include <QTimer>

namespace hpcdeck::forms {

// What an operator has filled in to create or change a cluster, and what is wrong with it. The fields come
// from the module, and OpenTofu checks them against the module's own rules while they are typed. A new
// cluster's form is kept as a draft.
class ClusterForm : public QObject {
    Q_OBJECT

public:
    explicit ClusterForm(Services& services, QObject* parent = nullptr);
    ~ClusterForm() override;

    // On the offer with that key; without one, on that of the last draft.
    void startNew(const QString& offer = {});
    // Starts from another cluster's values, but for those that must be its own.
    void startFrom(const QString& cluster);
    void startChange(const QString& cluster);
    // Discards the draft, with the secrets that were typed for it.
    void startOver();
    bool isChange() const { return m_changing; }

    const QList<catalog::CatalogItem>& offers() const { return m_offers; }
    const QString& offer() const { return m_offer; }
    void choose(const QString& offer);
    // Adds a folder or a git URL to the catalog, under its own name, and chooses it.
    void addModule(const QString& source);

    // Its name, account and script.
    const workflows::CreateRequest& basics() const { return m_basics; }
    void setName(const QString& name);
    void setAccount(const QString& account);
    void setScript(const QString& path);
    bool isLoaded() const { return m_loaded; }
    // What is being done until it is, such as fetching the module.
    QString loadingNote() const { return m_loading->text(); }
    bool takesScript() const { return m_loaded && !m_tree.module().hasGeneratedRoot(); }
    // The clouds whose accounts it needs, and the names that have one in each.
    QStringList clouds() const;
    QStringList accounts() const;
    // The form can be filled in all the same.
    bool lacksAccount() const { return !m_changing && !clouds().isEmpty() && m_basics.account.isEmpty(); }
    void reloadAccounts();
    // One that has just been saved, perhaps with new keys.
    void takeNewAccount(const QString& account);

    QList<FormRow> rows(bool tables = true) const;
    void setText(const FormRow& row, const QString& text);
    // Takes a reference as it is, and puts anything else in Vault.
    void setSecret(const FormRow& row, Secret typed);
    void readSecret(const FormRow& row, const QString& file);
    // Returns the new element's id; empty where the key is refused.
    QString add(const FormRow& row, const QString& key);
    void apply(const FormRow& row, Verb verb);
    void toggle(const FormRow& row);
    void setSearch(const QString& words);

    QStringList presets() const { return m_tree.module().presets.keys(); }
    void applyPreset(const QString& name);
    // .tfvars or .tfvars.json. Secrets in an imported file go to Vault, and an exported one has references.
    void importValues(const QString& path);
    void exportValues(const QString& path);
    // A script for `create --script` that makes this cluster.
    QString script() const;

    // By "name", "offer", "account" or "script"; under "" what belongs to no field.
    QString problem(const QString& field) const { return m_problems.value(field); }
    QHash<QString, QString> problemsByRow(const QList<FormRow>& rows) const;
    // Shows why a task failed. True where the fault is in the basics, and not in the inputs.
    bool showProblem(const Error& error);
    // What the entry wants said, and what has just happened.
    QString note() const;
    // What keeps the form from being submitted; empty where nothing does.
    QString obstacle() const;
    bool isChecking() const { return m_checking; }
    bool areBasicsSound() const;
    bool isSound() const { return areBasicsSound() && m_faults.isEmpty(); }

    tasks::Task* submit(fleet::Fleet& fleet);

Q_SIGNALS:
    // The offer, its module or the accounts were replaced.
    void rebuilt();
    // Rows or problems may have changed.
    void changed();

private:
    void leave();
    void load(const std::function<FormStart(Progress&)>& read);
    void take(const FormStart& start);
    // The cluster's name, as far as it can start a host's. Empty where the module takes no such prefix.
    QString proposedPrefix() const;
    InputTree treeWithProposals() const;
    void takeCloudLists();
    void fail(const QString& field, const Error& error);
    void tell(const QString& news);
    void stashSecretsOf(const QString& input);
    void edited();
    void saveDraft();
    void check();
    void finishCheck(const FormCheck& result);

    Services& m_services;
    CloudLists m_cloud;
    QList<catalog::CatalogItem> m_offers;
    QString m_offer;
    workflows::CreateRequest m_basics;
    std::optional<Cluster> m_changed;
    InputTree m_tree;
    QJsonObject m_original;
    QList<cloud::Account> m_accounts;
    std::shared_ptr<TypedSecrets> m_secrets = std::make_shared<TypedSecrets>(QString());

    QHash<QString, QString> m_problems;
    QList<catalog::Problem> m_faults;
    QString m_news;
    QTimer m_pause;
    QTimer m_ticker;
    std::shared_ptr<LoadingStep> m_loading = std::make_shared<LoadingStep>();
    std::shared_ptr<std::atomic_bool> m_abandoned = std::make_shared<std::atomic_bool>();
    int m_edits = 0;
    bool m_changing = false;
    bool m_loaded = false;
    bool m_checking = false;
    bool m_checkRuns = false;
    bool m_draftIsBehind = false;
    bool m_prerequisitesMet = false;
};

} // namespace hpcdeck::forms
