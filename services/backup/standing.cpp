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

    static Standing of(const Services& with)
    {
        Standing standing;
        fromJson(with.store.setting(settingName), standing);
        return standing;
    }

    void fields(auto& field)
    {
        field("file", file);
        field("reference", reference);
        field("vault", vault);
    }
};

vault::Vault& vaultOf(const Standing& standing, Services& with)
{
    return with.vault(Cluster{.vault = standing.vault});
}

// One at a time, so that an older copy never replaces a newer.
Lock takeTurn()
{
    return Lock::take(paths::state() + "/backup.lock");
}

void editLags(Services& with, const std::function<void(store::BackupLag&)>& edit)
{
    with.database.transaction([&] {
        for (const Cluster& cluster : with.store.clusters()) {
            with.store.update(cluster.name, [&](Cluster& stored) { edit(stored.backupLag); });
        }
    });
}

void noteWritten(const HomeCopy& copy, Services& with)
{
    editLags(with, [&](store::BackupLag& lag) {
        lag = {lag.since > copy.made() ? lag.since : QDateTime(), {}};
    });
}

// Where it is an account or a setting that has changed, every cluster tells of it.
void noteFailure(const QString& failure, Services& with)
{
    const QList<Cluster> clusters = with.store.clusters();
    const auto lags = [](const Cluster& cluster) { return cluster.backupLag.since.isValid(); };
    const bool isOfAll = std::none_of(clusters.begin(), clusters.end(), lags);
    editLags(with, [&](store::BackupLag& lag) {
        if (isOfAll) {
            lag.since = QDateTime::currentDateTimeUtc();
        }
        if (lag.since.isValid()) {
            lag.failure = failure;
        }
    });
}

void writeLatest(const Standing& standing, Services& with)
{
    const Progress toItsEnd;
    vault::SecretValues values =
        vaultOf(standing, with).read(standing.reference).value_or(vault::SecretValues());
    if (values["passphrase"].isEmpty()) {
        throw Error("Its passphrase, " + standing.reference + ", is missing from Vault.", {}, {});
    }
    const HomeCopy copy(with, toItsEnd);
    copy.writeTo(latestBeside(standing.file), values["passphrase"], toItsEnd);
    noteWritten(copy, with);
}

} // namespace

QString latestBeside(const QString& file)
{
    return file + ".latest";
}

bool isKept(const Services& with)
{
    return !Standing::of(with).file.isEmpty();
}

void keep(const QString& file, const Secret& passphrase, const HomeCopy& copy, Services& with,
          const Progress& progress)
{
    const Lock turn = takeTurn();
    Standing standing = Standing::of(with);
    if (standing.reference.isEmpty()) {
        standing.reference = "secret/hpcdeck/backup/" + QUuid::createUuid().toString(QUuid::WithoutBraces);
    }
    standing.file = file;
    standing.vault = with.vault().settings();
    vault::SecretValues values;
    values["passphrase"] = passphrase.copy();
    with.vault().write(standing.reference, values, {});
    with.store.setSetting(settingName, toJson(standing));

    // An operation that began after the copy was made may have ended by now.
    const bool isCurrent = with.journal.entries({}, 2).value(1).started < copy.made();
    if (isCurrent) {
        copy.writeTo(latestBeside(file), passphrase, progress);
        noteWritten(copy, with);
    } else {
        writeLatest(standing, with);
    }
}

void refresh(Services& with, Progress& progress)
{
    try {
        if (isKept(with)) {
            progress.step("Writing the backup");
            const Lock turn = takeTurn();
            writeLatest(Standing::of(with), with);
        }
    } catch (const Error& error) {
        progress.warn("The backup lacks this change. " + error.cause());
        try {
            noteFailure(error.cause(), with);
        } catch (const Error& second) {
            progress.warn(second.cause());
        }
    }
}

void refresh(Services& with)
{
    Progress unheard;
    refresh(with, unheard);
}

void stop(Services& with)
{
    const Lock turn = takeTurn();
    if (const Standing standing = Standing::of(with); !standing.reference.isEmpty()) {
        vaultOf(standing, with).purge(standing.reference);
    }
    forget(with);
}

void forget(Services& with)
{
    with.store.setSetting(settingName, QJsonValue::Undefined);
    editLags(with, [](store::BackupLag& lag) { lag = {}; });
}

} // namespace hpcdeck::backup
