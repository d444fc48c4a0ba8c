#pragma once

#include "models/forms/input_tree.h"
#include "services/cloud/project.h"
#include "services/store/services.h"

#include <QObject>

namespace hpcdeck::forms {

// The regions, flavors and images that a cloud offers to the account of a cluster's form. They are read
// beside the form's own check, so a slow cloud never holds up typing.
class CloudLists : public QObject {
    Q_OBJECT

public:
    explicit CloudLists(Services& services) : m_services(services) {}
    ~CloudLists() override { *m_abandoned = true; }

    // Reads them again where the account, the project or the region is another. No account means no lists.
    void follow(const InputTree& tree, const QString& account, const std::optional<Cluster>& changed);
    void forget();

    // Turns the row of a region, flavor or image into a list, or says in its help why it stays text. The row
    // of a group says what its flavor has.
    void offerIn(FormRow& row, const InputTree& tree) const;
    // What the cloud does not offer. What a running cluster has already, given as `kept`, is no fault.
    QList<catalog::Problem> faultsOf(const InputTree& tree, const std::optional<QJsonObject>& kept) const;
    // What follows from giving that input this text: a flavor's number of CPUs.
    QJsonObject valuesImpliedBy(const QString& input, const QString& text) const;
    // Free values for the unset inputs whose default is taken in the project.
    QJsonObject proposalsFor(const InputTree& tree) const;

Q_SIGNALS:
    void arrived();

private:
    struct Place {
        QString provider;
        QString account;
        QJsonValue project;
        QString region;
        QJsonObject chosen; // For a catalog entry: its project, region and zone.
        QJsonObject entry;

        bool operator==(const Place&) const = default;
    };

    struct Lists {
        Place place;
        QList<cloud::Region> regions;
        QList<cloud::Flavor> flavors;
        QMap<QString, QList<cloud::Choice>> choices; // By input, or for a catalog entry by kind.
        QStringList images;
        QJsonObject freeValues;
        QString failure;
    };

    static Lists read(const Place& place, const QJsonObject& defaults, vault::Vault& vault,
                      Progress& progress);
    static Lists readForEntry(const Place& place, vault::Vault& vault, Progress& progress);
    void offerAsList(FormRow& row) const;
    void offerListOfEntry(FormRow& row) const;
    QString noteOnGroup(const QString& name, const InputTree& tree) const;
    // By name, each with what is worth knowing about it. Empty for any other input.
    QList<std::pair<QString, QString>> offersFor(const QString& input) const;

    Services& m_services;
    Place m_wanted;
    Lists m_lists;
    std::shared_ptr<std::atomic_bool> m_abandoned = std::make_shared<std::atomic_bool>();
};

} // namespace hpcdeck::forms
