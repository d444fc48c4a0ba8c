#include "models/search/places.h"

namespace hpcdeck::search {

const QList<Place>& generalPlaces()
{
    static const QList<Place> all{
        {"clusters", "All clusters", "The whole fleet, with each cluster's health"},
        {"findings", "Findings", "The problems of all clusters"},
        {"journal", "Journal", "What was done to all clusters"},
        {"vault", "Vault", "Browse its entries without seeing a value"},
        {"accounts", "Cloud accounts", "Add, test or remove an account"},
        {"preferences", "Preferences", "The general settings, alerts and their webhook, and Vault"},
        {"new", "New cluster…", "Create a cluster; a module's name may follow"},
        {"attach", "Attach…", "Watch a cluster that exists, or adopt a deployment"},
        {"homes", "Kept homes…", "Create a cluster on the home of a destroyed one, or delete that home"},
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
