#pragma once

#include "models/fleet/summary.h"
#include "models/fleet/watch.h"
#include <QTimer>

namespace hpcdeck::fleet {

// A watch for each cluster that has a head.
class Watches : public QObject {
    Q_OBJECT

public:
    explicit Watches(Services& services);

    // Null until the cluster has a head.
    std::shared_ptr<Watch> of(const QString& name) const { return m_watched.value(name).watch; }
    // Starts, updates and ends watches to match these.
    void follow(const QList<Summary>& clusters);
    // The cluster on screen is refreshed often, and with what its view needs. Empty for none.
    void setShown(const QString& name, const slurm::Queries& wanted);
    // Whether anybody can see the console.
    void setVisible(bool visible);
    bool isVisible() const { return m_visible; }
    // The operator has used a key or the mouse.
    void touch();
    // Declines every login's question from now on, as nobody is left to answer.
    void leaveUnattended();
    void stopAll();

    // While a cluster is being attached it gets no watch, so that nobody is asked to log in twice.
    void holdBack(const QString& name);
    // Its watch starts with this connection. Any thread may call it.
    void handOver(const QString& name, const std::shared_ptr<ssh::Keyring>& keyring,
                  const std::shared_ptr<slurm::Slurm>& slurm);
    void release(const QString& name);

Q_SIGNALS:
    void changed();
    void notice(const QString& title, const QString& text);

private:
    struct Watched {
        std::shared_ptr<Watch> watch;
        QDateTime created; // Tells a cluster from an earlier one of its name.
        cluster::Status status = cluster::Status::Ready;
    };

    struct Login {
        std::shared_ptr<ssh::Keyring> keyring;
        std::shared_ptr<slurm::Slurm> slurm;
    };

    void start(const Summary& summary);
    void update(Watched& watched, const Summary& summary);
    void end(const QString& name);
    void tellAttention(const QString& name, Watch& watch) const;
    void tellAll() const;

    Services& m_services;
    QHash<QString, Watched> m_watched;
    QSet<QString> m_heldBack;
    QHash<QString, Login> m_logins;
    QString m_shown;
    slurm::Queries m_wanted;
    QTimer m_sinceTouch; // It runs while the console counts as in use.
    bool m_visible = true;
    bool m_unattended = false;
};

} // namespace hpcdeck::fleet
