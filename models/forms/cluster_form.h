#pragma once

#include "services/workflows/create.h"

#include <QTimer>

namespace hpcdeck {

// What an operator has filled in to create or change a cluster, and what is wrong with it. The fields come from the module,
// and OpenTofu checks them against the module's own rules while they are typed.
class ClusterForm : public QObject {
    Q_OBJECT

public:
    explicit ClusterForm(Services& with, QObject* parent = nullptr);

    void startNew(const QString& provider);
    // Starts from another cluster's values, but for those that must be its own.
    void startFrom(const QString& cluster);
    void startChange(const QString& cluster);

    bool isChange() const { return m_changing; }
    // Its name, provider, account and script; `request` adds the values.
    const CreateRequest& basics() const { return m_basics; }
    void setName(const QString& name);
    void setProvider(const QString& provider);
    void setAccount(const QString& account);
    void setScript(const QString& path);
    const QStringList& accounts() const { return m_accounts; }

    // Those to show. With a script, only the one that fills a placeholder.
    QList<Input> inputs() const;
    // Empty means the default.
    QString text(const QString& input) const { return m_texts.value(input); }
    void setText(const QString& input, const QString& text);
    QString placeholder(const Input& input) const;

    // By input, or by "name", "account" or "script"; under "" what belongs to no field.
    QString problem(const QString& field) const { return m_problems.value(field); }
    void showProblem(const Error& error);
    bool isChecking() const { return m_checking; }
    bool areBasicsSound() const;
    bool isSound() const { return !m_checking && m_module && m_problems.isEmpty(); }

    // These are as of the last check.
    CreateRequest request() const;
    QJsonObject changedValues() const;
    // A script for `create --script` that makes this cluster.
    QString script() const;

Q_SIGNALS:
    // The set of fields, or their texts, were replaced.
    void rebuilt();
    void checked();

private:
    struct Loaded {
        Module module;
        QString provider;
        QString account;
        QJsonObject values;
    };

    void load(const std::function<Loaded()>& read);
    void loadAccounts();
    void checkSoon();
    void check();

    Services& m_with;
    CreateRequest m_basics;
    std::optional<Module> m_module;
    QStringList m_accounts;
    QHash<QString, QString> m_texts;
    QJsonObject m_original;
    QJsonObject m_values;
    QHash<QString, QString> m_problems;
    QTimer m_pause;
    int m_loads = 0;
    int m_edits = 0;
    bool m_changing = false;
    bool m_checking = false;
};

} // namespace hpcdeck
