#include "models/details/job_details.h"
#include "models/tables/run_cells.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/jobs/wait.h"

#include <QJsonArray>

namespace hpcdeck::details {
namespace {

QString placeInWords(const jobs::PlaceInQueue& place)
{
    const QString ahead =
        place.place == 1 ? QString() : ". Those ahead ask for " + counted(place.cpusAhead, "CPU") + '.';
    return grouped(place.place) + " of " + grouped(place.waiting) + " in " + place.partition + ahead;
}

QString priorityInWords(const slurm::Remembered& job, const jobs::FromController& controller)
{
    QStringList parts;
    for (const auto& [name, value] : controller.priorityParts) {
        parts << name + ' ' + grouped(value);
    }
    if (job.priority == 0) {
        return "0, as it is held";
    }
    if (parts.isEmpty()) {
        return grouped(job.priority) +
               (controller.isFirstComeFirstServed ? ", by the order of submission" : "");
    }
    return grouped(job.priority) + ": " + parts.join(", ");
}

QString limitInWords(const slurm::queries::Limit& limit)
{
    const QString most = limit.amount(limit.most.value_or(0));
    return capitalised(limit.subject()) + ": " +
           (limit.used ? limit.amount(*limit.used) + " of " + most : "the limit is " + most) + ", for " +
           limit.owner() + " (" + limit.name + ')';
}

QString estimateInWords(const slurm::Remembered& job, qint64 now)
{
    if (job.plannedStart == 0) {
        return "Slurm has no estimate.";
    }
    const QString nodes = job.plannedNodes.isEmpty() ? QString() : ", on " + job.plannedNodes;
    return zonedTime(tables::timeAt(job.plannedStart)) + ", in " +
           duration(std::max<qint64>(job.plannedStart - now, 0)) + nodes;
}

} // namespace

DetailSection waitOf(const slurm::Remembered& job, const jobs::FromController& controller,
                     const slurm::Snapshot& snapshot)
{
    DetailSection section{"Why it waits", {{"Slurm's reason", job.reason}}};
    const auto add = [&](const QString& name, const QString& text,
                         const std::optional<tables::Link>& link = {}) {
        section.fields.emplace_back(name, text);
        if (link) {
            section.links[name] = *link;
        }
    };

    for (const slurm::queries::Limit& limit : jobs::limitsHitBy(job, controller)) {
        add("Limit", limitInWords(limit));
    }
    for (const jobs::Dependency& other : jobs::dependenciesOf(job, snapshot)) {
        add("Job " + other.id, "It needs that " + other.condition + ", and that " + other.standing,
            tables::linkToJob(other.id, "Open job " + other.id));
    }
    if (const slurm::Reservation* reservation = jobs::reservationOf(job, snapshot)) {
        add("Reservation",
            reservation->name + ", from " + zonedTime(reservation->start) + " to " +
                zonedTime(reservation->end),
            tables::Link{.title = "Show the reservation", .view = "reservations", .key = reservation->name});
    }
    if (const std::optional<jobs::PlaceInQueue> place = jobs::placeOf(job, snapshot)) {
        add("Place in queue", placeInWords(*place),
            tables::Link{.title = "Show the queue",
                         .view = "jobs",
                         .filter = "state:pending partition:" + place->partition});
    }
    add("Priority", priorityInWords(job, controller));
    add("Expected start", estimateInWords(job, controller.now));
    return section;
}

QJsonObject waitJsonOf(const slurm::Remembered& job, const jobs::FromController& controller,
                       const slurm::Snapshot& snapshot)
{
    QJsonObject parts;
    for (const auto& [name, value] : controller.priorityParts) {
        parts[name.toLower().replace(' ', '_')] = value;
    }
    QJsonArray limits;
    for (const slurm::queries::Limit& limit : jobs::limitsHitBy(job, controller)) {
        limits << QJsonObject{{"of", limit.owner()},
                              {"name", limit.name},
                              {"resource", orNull(limit.resource)},
                              {"limit", orNull(limit.most)},
                              {"used", orNull(limit.used)}};
    }
    const std::optional<jobs::PlaceInQueue> place = jobs::placeOf(job, snapshot);
    const slurm::Reservation* reservation = jobs::reservationOf(job, snapshot);
    return {{"reason", orNull(job.reason)},
            {"place", place ? place->place : QJsonValue()},
            {"queue_length", place ? place->waiting : QJsonValue()},
            {"priority", job.priority},
            {"priority_parts", parts},
            {"limits", limits},
            {"dependency", orNull(job.dependency)},
            {"reservation", orNull(reservation != nullptr ? reservation->name : job.reservation)},
            {"expected_start", orNull(tables::timeAt(job.plannedStart))}};
}

} // namespace hpcdeck::details
