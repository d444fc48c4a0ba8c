// Project: what exists, and deleting it.

#include "services/cloud/project.h"

#include <QDeadlineTimer>

namespace hpcdeck::cloud {

QList<Resource> Project::resources()
{
    const QList<Resource> found = m_adapter->resources();
    QList<Resource> ordered;
    for (const ResourceType& type : m_cloud.resourceTypes) {
        std::ranges::copy_if(found, std::back_inserter(ordered),
                             [&](const Resource& one) { return one.type == type.type; });
    }
    return ordered;
}

void Project::await(const QString& what, const std::function<bool()>& isDone) const
{
    for (const QDeadlineTimer deadline(std::chrono::minutes(10)); !isDone();
         m_progress.pause(std::chrono::seconds(1))) {
        if (deadline.hasExpired()) {
            throw Error(m_cloud.title + " has not " + what + " after ten minutes.", "It may still be billed.",
                        "Look at it in the cloud's console, and try again.");
        }
    }
}

// Each type can be deleted once those before it are gone.
void Project::remove(const QList<Resource>& resources)
{
    for (const ResourceType& type : m_cloud.resourceTypes) {
        QList<Resource> batch = resources;
        batch.removeIf([&](const Resource& resource) { return resource.type != type.type; });
        for (const Resource& resource : std::as_const(batch)) {
            m_progress.step("Deleting the " + type.type + ' ' + resource.name);
            m_adapter->remove(resource);
        }
        for (const Resource& resource : std::as_const(batch)) {
            await("deleted " + resource.name, [&] { return !m_adapter->exists(resource); });
        }
    }
}

void Project::renameVolume(const Resource& volume, const QString& name)
{
    m_adapter->renameVolume(volume, name);
    await("renamed " + volume.name, [&] {
        return std::ranges::any_of(m_adapter->resources(), [&](const Resource& one) {
            return one.id == volume.id && one.name == name;
        });
    });
}

} // namespace hpcdeck::cloud
