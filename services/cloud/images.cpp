#include "services/cloud/images.h"

#include "services/core/error.h"

#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

// Empty where it is not known.
QString slurmOf(const QString& image)
{
    static const QHash<QString, QString> releases{{"Debian 12", "22.05"},    {"Debian 13", "24.11"},
                                                  {"Debian 14", "26.05"},    {"Ubuntu 24.04", "23.11"},
                                                  {"Ubuntu 24.10", "24.05"}, {"Ubuntu 25.04", "24.11"},
                                                  {"Ubuntu 25.10", "24.11"}};
    return releases.value(systemOf(image));
}

// Slurm understands the nodes and the state of the two releases before its own, and from 24.11 on of three.
bool understands(const QString& newer, const QString& older)
{
    static const QStringList order{"22.05", "23.02", "23.11", "24.05", "24.11", "25.05", "25.11", "26.05"};
    const qsizetype distance = order.indexOf(newer) - order.indexOf(older);
    return distance >= 0 && distance <= (newer >= "24.11" ? 3 : 2);
}

QString withItsSlurm(const QString& image)
{
    return slurmOf(image).isEmpty() ? image : image + " (Slurm " + slurmOf(image) + ')';
}

void requireCanRunCluster(const QString& image, const QString& input)
{
    if (!canRunCluster(image)) {
        throw Error::input(
            "A cluster cannot run on the image \"" + image.left(60) + "\".",
            "It needs apt, and Slurm 22.05 or later.",
            "Choose Debian 12, Ubuntu 24.04 or a later one. `hpcdeck cloud images` lists them.", input);
    }
}

void requireSuitsHead(const store::NodeGroup& group, const QString& headImage)
{
    const QString own = slurmOf(group.image);
    const QString head = slurmOf(headImage);
    const bool areKnown = !own.isEmpty() && !head.isEmpty();
    if (systemOf(group.image) != systemOf(headImage) && !(areKnown && understands(head, own))) {
        throw Error::input("The image of the group " + group.name + " does not suit the head's.",
                           "A head on " + withItsSlurm(headImage) + " cannot be relied on to run nodes on " +
                               withItsSlurm(group.image) + '.',
                           "Give the group an image of the head's system.", "node_groups");
    }
}

} // namespace

QString systemOf(const QString& image)
{
    static const QRegularExpression system(R"((debian)[ _-]*(\d+)|(ubuntu)[ _-]*(\d+\.\d+))",
                                           QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = system.match(image);
    if (!match.hasMatch()) {
        return {};
    }
    return match.hasCaptured(1) ? "Debian " + match.captured(2) : "Ubuntu " + match.captured(4);
}

bool canRunCluster(const QString& image)
{
    const QString system = systemOf(image);
    return system.section(' ', 1).toDouble() >= (system.startsWith("Debian") ? 12 : 24);
}

void requireCanFollow(const QString& image, const QString& earlier)
{
    if (!slurmOf(image).isEmpty() && !slurmOf(earlier).isEmpty() &&
        !understands(slurmOf(image), slurmOf(earlier))) {
        throw Error::input(withItsSlurm(image) + " cannot read the queue and the database on the volume.",
                           "They were written on " + withItsSlurm(earlier) + '.',
                           "Keep that system, or choose one whose Slurm is at most two releases later.",
                           "image");
    }
}

void requireSuitableImages(const store::ClusterSpec& spec, const store::ClusterSpec& before)
{
    // A record that is older than groups does not know its image.
    const bool isRunning = !before.head.name.isEmpty();
    const bool keepsHead = isRunning && (before.head.image.isEmpty() || before.head.image == spec.head.image);
    if (!keepsHead && !spec.head.image.isEmpty()) {
        requireCanRunCluster(spec.head.image, "image");
    }
    if (before.hasVolume()) {
        requireCanFollow(spec.head.image, before.head.image);
    }
    for (const store::NodeGroup& group : spec.groups) {
        if (group.image != spec.head.image) {
            requireCanRunCluster(group.image, "node_groups");
            requireSuitsHead(group, spec.head.image);
        }
    }
}

} // namespace hpcdeck::cloud
