#include "services/cloud/aws/adapter.h"

#include "services/core/text.h"

namespace hpcdeck::cloud {
namespace {

// The module gives it to all that it makes.
constexpr auto ownTag = "hpc-deployment";
constexpr auto gone = "NotFound|NoSuchEntity|\\.Unknown|NotAttached";

// How a type is listed and deleted.
struct Kind {
    QString service;
    QString plural;
    QString listKey;
    QString idKey;
    QString deletion;
    QString idArgument;
};

const QMap<QString, Kind>& kinds()
{
    static const QMap<QString, Kind> all{
        {"aws_instance", {"ec2", "", "", "instanceId", "TerminateInstances", "InstanceId.1"}},
        {"aws_ebs_volume", {"ec2", "Volumes", "volumeSet", "volumeId", "DeleteVolume", "VolumeId"}},
        {"aws_eip", {"ec2", "Addresses", "addressesSet", "allocationId", "ReleaseAddress", "AllocationId"}},
        {"aws_placement_group",
         {"ec2", "PlacementGroups", "placementGroupSet", "groupName", "DeletePlacementGroup", "GroupName"}},
        {"aws_security_group",
         {"ec2", "SecurityGroups", "securityGroupInfo", "groupId", "DeleteSecurityGroup", "GroupId"}},
        {"aws_route_table",
         {"ec2", "RouteTables", "routeTableSet", "routeTableId", "DeleteRouteTable", "RouteTableId"}},
        {"aws_route_table_association",
         {"ec2", "RouteTables", "routeTableSet", "", "DisassociateRouteTable", "AssociationId"}},
        {"aws_subnet", {"ec2", "Subnets", "subnetSet", "subnetId", "DeleteSubnet", "SubnetId"}},
        {"aws_internet_gateway",
         {"ec2", "InternetGateways", "internetGatewaySet", "internetGatewayId", "DeleteInternetGateway",
          "InternetGatewayId"}},
        {"aws_vpc", {"ec2", "Vpcs", "vpcSet", "vpcId", "DeleteVpc", "VpcId"}},
        {"aws_iam_role", {"iam", "Roles", "Roles", "RoleName", "DeleteRole", "RoleName"}},
        {"aws_iam_instance_profile",
         {"iam", "InstanceProfiles", "InstanceProfiles", "InstanceProfileName", "DeleteInstanceProfile",
          "InstanceProfileName"}}};
    return all;
}

Instance instanceOf(const QJsonValue& raw, const QString& name)
{
    using enum Instance::Power;
    static const QHash<QString, Instance::Power> powers{{"running", On}, {"stopped", Off}};
    const QString state = raw["instanceState"]["name"].toString();
    return {raw["instanceId"].toString(), name, state, powers.value(state, Changing)};
}

} // namespace

QString AwsAdapter::nameIn(const QJsonValue& tagged)
{
    for (const QJsonValue tag : tagged["tagSet"].toArray()) {
        if (tag["key"] == "Name") {
            return tag["value"].toString();
        }
    }
    return {};
}

QList<QJsonValue> AwsAdapter::rawInstances(const QString& region, const Arguments& arguments)
{
    QList<QJsonValue> all;
    for (const QJsonValue reservation : describe(region, "Instances", "reservationSet", arguments)) {
        for (const QJsonValue raw : reservation["instancesSet"].toArray()) {
            if (raw["instanceState"]["name"] != "terminated") {
                all << raw;
            }
        }
    }
    return all;
}

// A resource's path is that of what holds it: a spot request, an association or a VPC.
QList<Resource> AwsAdapter::resourcesOf(const QString& type, const QString& region)
{
    const Kind kind = kinds()[type];
    QList<Resource> all;
    if (kind.service == "iam") {
        for (const QJsonValue item :
             m_client.list("iam", {}, "List" + kind.plural, kind.listKey, {{"PathPrefix", "/hpc/"}})) {
            all << Resource{type, item[kind.idKey].toString(), item[kind.idKey].toString()};
        }
        return all;
    }
    if (type == "aws_instance") {
        for (const QJsonValue& raw : rawInstances(region, filter("tag-key", ownTag))) {
            all << Resource{type,
                            nameIn(raw),
                            raw[kind.idKey].toString(),
                            raw["spotInstanceRequestId"].toString(),
                            region,
                            raw["instanceType"].toString(),
                            0,
                            raw["instanceLifecycle"] == "spot"};
        }
        return all;
    }
    for (const QJsonValue item : describe(region, kind.plural, kind.listKey, filter("tag-key", ownTag))) {
        const QString id =
            item[kind.idKey].toString(item["associationSet"][0]["routeTableAssociationId"].toString());
        const QString holder = item["associationId"].toString(item["attachmentSet"][0]["vpcId"].toString());
        const bool isGone = item["status"] == "deleted" || item["state"] == "deleted";
        // An instance's own disk has no name, and goes with it.
        if (!id.isEmpty() && !nameIn(item).isEmpty() && !isGone) {
            all << Resource{type, nameIn(item), id, holder, region, {}, item["size"].toString().toInt()};
        }
    }
    return all;
}

QList<Resource> AwsAdapter::resources()
{
    QStringList places(m_region);
    if (m_region.isEmpty()) {
        places.clear();
        for (const Region& region : regions()) {
            // An organisation may forbid a region.
            const QJsonValue tags =
                m_client.query("ec2", region.name, "DescribeTags", filter("key", ownTag),
                               region.name == m_client.homeRegion() ? "" : "UnauthorizedOperation");
            if (tags["tagSet"].isArray()) {
                places << region.name;
            }
        }
    }
    QList<Resource> all;
    for (const QString& type : kinds().keys()) {
        for (const QString& region : kinds()[type].service == "iam" ? QStringList("") : places) {
            all << resourcesOf(type, region);
        }
    }
    return all;
}

bool AwsAdapter::exists(const Resource& resource)
{
    const QList<Resource> all = resourcesOf(resource.type, resource.region);
    return std::ranges::find(all, resource.id, &Resource::id) != all.end();
}

void AwsAdapter::release(const Resource& resource)
{
    const auto order = [&](const QString& action, const Arguments& arguments) {
        m_client.query(kinds()[resource.type].service, resource.region, action, arguments, gone);
    };
    const bool isHeld = !resource.path.isEmpty();
    if (resource.type == "aws_instance" && isHeld) {
        // The request would make another instance.
        order("CancelSpotInstanceRequests", {{"SpotInstanceRequestId.1", resource.path}});
    } else if (resource.type == "aws_eip" && isHeld) {
        order("DisassociateAddress", {{"AssociationId", resource.path}});
    } else if (resource.type == "aws_internet_gateway" && isHeld) {
        order("DetachInternetGateway", {{"InternetGatewayId", resource.id}, {"VpcId", resource.path}});
    } else if (resource.type == "aws_iam_instance_profile") {
        order("RemoveRoleFromInstanceProfile",
              {{"InstanceProfileName", resource.id}, {"RoleName", resource.id.section('-', 0, -2)}});
    } else if (resource.type == "aws_iam_role") {
        order("DeleteRolePolicy", {{"RoleName", resource.id}, {"PolicyName", "switch-nodes"}});
    }
}

void AwsAdapter::remove(const Resource& resource)
{
    release(resource);
    const Kind kind = kinds()[resource.type];
    m_client.query(kind.service, resource.region, kind.deletion, {{kind.idArgument, resource.id}}, gone);
}

void AwsAdapter::renameVolume(const Resource& volume, const QString& name)
{
    m_client.query("ec2", volume.region, "CreateTags",
                   {{"ResourceId.1", volume.id}, {"Tag.1.Key", "Name"}, {"Tag.1.Value", name}});
}

Instance AwsAdapter::instance(const QString& id)
{
    const QList<QJsonValue> found = rawInstances(m_region, filter("instance-id", id));
    return found.isEmpty() ? Instance{id} : instanceOf(found.first(), nameIn(found.first()));
}

QList<Instance> AwsAdapter::instances()
{
    QList<Instance> all;
    for (const QJsonValue& raw : rawInstances(m_region, filter("tag-key", ownTag))) {
        all << instanceOf(raw, nameIn(raw));
    }
    return all;
}

// A lack of capacity counts as an order that was taken and dropped, so that the others still start.
bool AwsAdapter::switchOn(const Instance& instance)
{
    const QJsonValue answer =
        m_client.query("ec2", m_region, "StartInstances", {{"InstanceId.1", instance.id}},
                       "^Incorrect(Instance|SpotRequest)State|^Insufficient");
    return answer["refusal"] != "IncorrectInstanceState";
}

bool AwsAdapter::switchOff(const Instance& instance)
{
    const QJsonValue answer =
        m_client.query("ec2", m_region, "StopInstances", {{"InstanceId.1", instance.id}},
                       "^Incorrect(Instance|SpotRequest)State");
    return answer["refusal"].isUndefined();
}

} // namespace hpcdeck::cloud
