#include "services/backup/standing.h"

#include "services/core/paths.h"
#include "services/core/record.h"

#include <QUuid>

namespace hpcdeck::backup {
namespace {

constexpr auto settingName = "standing_backup";

struct Standing {
    QString file;
    QString reference; // Of the passphrase. Each home has its own, as a team may share one Vault.
    vault::VaultSettings vault;

    static Standing of(const Services& services)
    {
        Standing standing;
        fromJson(services.store.setting(settingName), standing);
        return standing;
    }

    void fields(auto& field)
    {
        field("file", file);
        field("reference", reference);
        field("vault", vault);
    }
};

vault::Vault& vaultOf(const Standing& standing, Services& services)
{
    return services.vault(Cluster{.vault = standing.vault});
}

// One at a time, so that an older copy never replaces a newer.
Lock takeTurn()
{
    return Lock::take(paths::state() + "/backup.lock");
}

void editLags(Services& services, const std::function<void(store::BackupLag&)>& edit)
{
    services.database.transaction([&] {
        for (const Cluster& cluster : services.store.clusters()) {
            services.store.update(cluster.name, [&](Cluster& stored) { edit(stored.backupLag); });
        }
    });
}

void noteWritten(const HomeCopy& copy, Services& services)
{
    editLags(services, [&](store::BackupLag& lag) {
        lag = {lag.since > copy.made() ? lag.since : QDateTime(), {}};
    });
}

// Where it is an account or a setting that has changed, every cluster tells of it.
void noteFailure(const QString& failure, Services& services)
{
    const QList<Cluster> clusters = services.store.clusters();
    const auto lags = [](const Cluster& cluster) { return cluster.backupLag.since.isValid(); };
    const bool isOfAll = std::none_of(clusters.begin(), clusters.end(), lags);
    editLags(services, [&](store::BackupLag& lag) {
        if (isOfAll) {
            lag.since = QDateTime::currentDateTimeUtc();
        }
        if (lag.since.isValid()) {
            lag.failure = failure;
        }
    });
}

void writeLatest(const Standing& standing, Services& services)
{
    const Progress toItsEnd;
    vault::SecretValues values =
        vaultOf(standing, services).read(standing.reference).value_or(vault::SecretValues());
    if (values["passphrase"].isEmpty()) {
        throw Error("Its passphrase, " + standing.reference + ", is missing from Vault.", {}, {});
    }
    const HomeCopy copy(services, toItsEnd);
    copy.writeTo(latestBeside(standing.file), values["passphrase"], toItsEnd);
    noteWritten(copy, services);
}

} // namespace

QString latestBeside(const QString& file)
{
    return file + ".latest";
}

bool isKept(const Services& services)
{
    return !Standing::of(services).file.isEmpty();
}

void keep(const QString& file, const Secret& passphrase, const HomeCopy& copy, Services& services,
          const Progress& progress)
{
    const Lock turn = takeTurn();
    Standing standing = Standing::of(services);
    if (standing.reference.isEmpty()) {
        standing.reference = "secret/hpcdeck/backup/" + QUuid::createUuid().toString(QUuid::WithoutBraces);
    }
    standing.file = file;
    standing.vault = services.vault().settings();
    vault::SecretValues values;
    values["passphrase"] = passphrase.copy();
    services.vault().write(standing.reference, values, {});
    services.store.setSetting(settingName, toJson(standing));

    // An operation that began after the copy was made may have ended by now.
    const bool isCurrent = services.journal.entries({}, 2).value(1).started < copy.made();
    if (isCurrent) {
        copy.writeTo(latestBeside(file), passphrase, progress);
        noteWritten(copy, services);
    } else {
        writeLatest(standing, services);
    }
}

void refresh(Services& services, Progress& progress)
{
    try {
        if (isKept(services)) {
            progress.step("Writing the backup");
            const Lock turn = takeTurn();
            writeLatest(Standing::of(services), services);
        }
    } catch (const Error& error) {
        progress.warn("The backup does not include this change. " + error.cause());
        try {
            noteFailure(error.cause(), services);
        } catch (const Error& second) {
            progress.warn(second.cause());
        }
    }
}

void refresh(Services& services)
{
    Progress unheard;
    refresh(services, unheard);
}

void stop(Services& services)
{
    const Lock turn = takeTurn();
    if (const Standing standing = Standing::of(services); !standing.reference.isEmpty()) {
        vaultOf(standing, services).purge(standing.reference);
    }
    forget(services);
}

void forget(Services& services)
{
    services.store.setSetting(settingName, QJsonValue::Undefined);
    editLags(services, [](store::BackupLag& lag) { lag = {}; });
}

} // namespace hpcdeck::backup
