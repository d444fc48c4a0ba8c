#pragma once

#include "models/fleet/summary.h"
#include "services/store/services.h"

#include <QTimer>

namespace hpcdeck::fleet {

// The stored clusters with their status, kept in step with the store, which commands and other windows change
// too.
class ClusterList : public QObject {
    Q_OBJECT

public:
    explicit ClusterList(Services& services);

    void reload();
    bool isLoaded() const { return m_loaded; }
    // Why the store cannot be read.
    const std::optional<Error>& failure() const { return m_failure; }
    const QList<Summary>& all() const { return m_all; }
    std::optional<Summary> find(const QString& name) const;

Q_SIGNALS:
    void loaded();

private:
    void finishLoading(const std::optional<Error>& failure);

    Services& m_services;
    QList<Summary> m_all;
    std::optional<Error> m_failure;
    QTimer m_poll;
    bool m_loaded = false;
    bool m_loading = false;
    bool m_loadAgain = false;
};

} // namespace hpcdeck::fleet
