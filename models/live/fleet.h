#pragma once

#include "models/live/task.h"
#include "models/live/watch.h"
#include "models/tables/record_tables.h"

#include <QTimer>

namespace hpcdeck {

// Every cluster, kept in step with the store, with its live view and the task that runs on it.
class Fleet : public QObject {
    Q_OBJECT

public:
    explicit Fleet(Services& with, QObject* parent = nullptr);
    ~Fleet() override;

    Services& services() const { return m_with; }
    bool isLoaded() const { return m_loaded; }
    // Why the store cannot be read.
    const std::optional<Error>& failure() const { return m_failure; }

    QList<Summary> summaries() const;
    std::optional<Summary> summary(const QString& name) const;
    // Null until the cluster has a head.
    std::shared_ptr<Watch> watch(const QString& name) const { return m_watches.value(name); }
    // The one that is on screen, and so is refreshed often; empty for none.
    void setShown(const QString& name);
    void reload();

    // The latest task on a cluster, until it is dismissed. Work on no one cluster has a subject that no cluster can be named.
    Task* task(const QString& subject) const { return m_tasks.value(subject); }
    // Null where one is still running there.
    Task* start(const QString& subject, const QString& title, Task::Work work);
    void dismiss(const QString& subject);
    // Those on which a task runs.
    QStringList busySubjects() const;
    bool isWorking() const { return !busySubjects().isEmpty(); }
    // Declines every question from now on, as nobody is left to answer.
    void leaveUnattended();

    // Hands over the connection that attaching has made, so that nobody is asked twice. Any thread may call it.
    void keepConnection(const QString& name, std::shared_ptr<Keyring> keyring, std::shared_ptr<Slurm> slurm);
    // Until then, or until this is called with false, the cluster gets no watch.
    void expectConnection(const QString& name, bool expected);

Q_SIGNALS:
    // The list, a status or a view.
    void changed();
    void taskChanged(const QString& subject);
    void notice(const QString& title, const QString& text);

private:
    void take(const QList<Summary>& stored);
    void addWatch(const Cluster& cluster);

    Services& m_with;
    QList<Summary> m_stored;
    QHash<QString, std::shared_ptr<Watch>> m_watches;
    QHash<QString, Task*> m_tasks;
    QHash<QString, std::pair<std::shared_ptr<Keyring>, std::shared_ptr<Slurm>>> m_handed;
    QString m_shown;
    std::optional<Error> m_failure;
    QTimer m_poll;
    bool m_loaded = false;
    bool m_loading = false;
    bool m_loadAgain = false;
    bool m_unattended = false;
};

} // namespace hpcdeck
