#pragma once

#include "services/core/progress.h"
#include "services/store/services.h"

#include <QTemporaryDir>

namespace hpcdeck::backup {

// All that a backup holds, as it is at one moment. It takes no cluster's lock: one on which an operation
// runs is copied as a kill would leave it, and `recover` completes that.
class HomeCopy {
public:
    HomeCopy(Services& services, const Progress& progress);

    // Replaces the file whole, or not at all.
    void writeTo(const QString& file, const Secret& passphrase, const Progress& progress) const;
    const QDateTime& made() const { return m_made; }

private:
    QDateTime m_made = QDateTime::currentDateTimeUtc();
    QTemporaryDir m_folder;
    Secret m_vaultKeys;
};

} // namespace hpcdeck::backup
