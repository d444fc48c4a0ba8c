#include "models/search/places.h"
#include "models/actions/backup_tasks.h"
#include "models/actions/home_tasks.h"

namespace hpcdeck::search {

const QList<Place>& generalPlaces()
{
    static const QList<Place> all{
        {"clusters", "All clusters", "The whole fleet, with each cluster's health"},
        {"findings", "Findings", "The problems of all clusters"},
        {"journal", "Journal", "What was done to all clusters"},
        {"vault", "Vault", "Browse its entries without seeing a value"},
        {"accounts", "Cloud accounts", "Add, test or remove an account"},
        {"alerts", "Alerts", "Turn the watch on, set a webhook, send a test alert, and see past alerts"},
        {"preferences", "Preferences", "The general settings, and those of Vault"},
        {"backup", "Back up…", "Write hpcdeck's records and secrets to one encrypted file", actions::backUp},
        {"restore", "Restore…", "Restore a backup on a new machine", actions::restore},
        {"new", "New cluster…", "Create a cluster; a module's name may follow"},
        {"attach", "Attach…", "Watch a cluster that exists, or adopt a deployment"},
        {"homes", "Kept homes…", "Create a cluster on the home of a destroyed one, or delete that home",
         actions::manageKeptHomes},
        {"quit", "Quit", "Work that is under way is finished first"},
    };
    return all;
}

const Place* generalPlaceCalled(const QString& name)
{
    for (const Place& place : generalPlaces()) {
        if (place.name == name) {
            return &place;
        }
    }
    return nullptr;
}

} // namespace hpcdeck::search
