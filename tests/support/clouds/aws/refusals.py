"""What EC2's API reference says is refused, and moto lets pass."""

import base64
from typing import Any

import prices
from calls import Call, Refusal
from moto.ec2.models.instance_types import INSTANCE_TYPE_OFFERINGS, INSTANCE_TYPES


def living(call: Call) -> list[Any]:
    return [one for one in call.ec2.all_instances() if one.state != "terminated"]


def require(holds: object, code: str, message: str = "", status: int = 400) -> None:
    if not holds:
        raise Refusal(code, message, status)


def require_room(call: Call, flavor: str, is_spot: bool, settings: dict[str, Any]) -> None:
    code = prices.quota_of(flavor, is_spot)
    counted = [one for one in living(call) if one.state in ("running", "pending")]
    flavors = [one.instance_type for one in counted if prices.quota_of(one.instance_type, bool(one.lifecycle)) == code]
    vcpus = sum(INSTANCE_TYPES[name]["VCpuInfo"]["DefaultVCpus"] for name in [*flavors, flavor])
    limit = (prices.DEFAULTS | settings["quotas"]).get(code, 0)
    require(vcpus <= limit, "MaxSpotInstanceCountExceeded" if is_spot else "VcpuLimitExceeded")
    require(flavor not in settings["flavors_without_host"], "InsufficientInstanceCapacity", status=500)


def check_launch(call: Call, settings: dict[str, Any], placement_groups: dict[str, Any]) -> None:
    given = call.arguments
    flavor = given["InstanceType"]
    require(flavor in INSTANCE_TYPES, "InvalidParameterValue", f"Invalid value '{flavor}' for InstanceType.")
    facts = INSTANCE_TYPES[flavor]
    subnet = call.ec2.get_subnet(given.get("SubnetId") or given["NetworkInterface.1.SubnetId"])
    offers = INSTANCE_TYPE_OFFERINGS["availability-zone"][call.region]
    require(
        any((one["InstanceType"], one["Location"]) == (flavor, subnet.availability_zone) for one in offers),
        "Unsupported",
    )
    image = call.ec2.describe_images(ami_ids=[given["ImageId"]])[0]
    require(
        image.architecture in facts["ProcessorInfo"]["SupportedArchitectures"], "InvalidParameterValue", "Architecture"
    )
    size = len(base64.b64decode(given.get("UserData", "")))
    require(size <= 16384, "InvalidParameterValue", f"User data is limited to 16384 bytes, and has {size}.")
    address = given.get("PrivateIpAddress") or given.get("NetworkInterface.1.PrivateIpAddress")
    require(
        all((one.subnet_id, one.private_ip) != (subnet.id, address) for one in living(call)), "InvalidIPAddress.InUse"
    )
    if group := given.get("Placement.GroupName"):
        require(group in placement_groups, "InvalidPlacementGroup.Unknown")
        require("cluster" in facts["PlacementGroupInfo"]["SupportedStrategies"], "InvalidParameterCombination")
    if given.get("InstanceMarketOptions.SpotOptions.InstanceInterruptionBehavior") == "stop":
        require(
            given["InstanceMarketOptions.SpotOptions.SpotInstanceType"] == "persistent", "InvalidParameterCombination"
        )
    require_room(call, flavor, "InstanceMarketOptions.MarketType" in given, settings)


def check_power(call: Call, settings: dict[str, Any]) -> None:
    for instance in call.instances():
        if call.action == "StopInstances":
            require(instance.state in ("running", "stopping", "stopped"), "IncorrectInstanceState")
            continue
        require(instance.state in ("stopped", "pending", "running"), "IncorrectInstanceState")
        require(instance.state_reason.code != "Server.SpotInstanceShutdown", "IncorrectSpotRequestState")
        if instance.state == "stopped":
            require_room(call, instance.instance_type, bool(instance.lifecycle), settings)


def check(call: Call, settings: dict[str, Any], placement_groups: dict[str, Any]) -> None:
    given, ec2 = call.arguments, call.ec2
    gateways = [gateway.vpc.id for gateway in ec2.internet_gateways.values() if gateway.vpc]
    match call.action:
        case "RunInstances":
            check_launch(call, settings, placement_groups)
        case "StartInstances" | "StopInstances":
            check_power(call, settings)
        case "AllocateAddress":
            require(
                len(ec2.addresses) < (prices.DEFAULTS | settings["quotas"])[prices.ADDRESSES], "AddressLimitExceeded"
            )
        case "AssociateAddress":
            require(all(one.vpc_id in gateways for one in call.instances()), "Gateway.NotAttached")
            require(all(one.state != "pending" for one in call.instances()), "IncorrectInstanceState")
        case "ReleaseAddress":
            held = [
                one for one in ec2.addresses if one.allocation_id == given.get("AllocationId") and one.association_id
            ]
            require(not held, "InvalidIPAddress.InUse")
        case "AttachVolume":
            zone = ec2.get_volume(given["VolumeId"]).zone.name
            require(all(one.placement.zone == zone for one in call.instances()), "InvalidVolume.ZoneMismatch")
            require(not ec2.get_volume(given["VolumeId"]).attachment, "VolumeInUse")
        case "ModifyVolume":
            size = ec2.get_volume(given["VolumeId"]).size
            require(int(given.get("Size", size)) >= size, "InvalidParameterValue", "New size cannot be smaller.")
        case "CreateVpc":
            require(len(ec2.vpcs) < settings["most_vpcs"], "VpcLimitExceeded")
        case "DeleteVpc":
            require(given["VpcId"] not in gateways, "DependencyViolation")
        case "DetachInternetGateway":
            mapped = [one for one in ec2.addresses if one.instance and one.instance.vpc_id == given["VpcId"]]
            require(not mapped, "DependencyViolation")
        case "DeleteSubnet":
            require(all(one.subnet_id != given["SubnetId"] for one in living(call)), "DependencyViolation")
        case "DeleteSecurityGroup":
            used = [group.id for one in living(call) for group in one.security_groups]
            require(given.get("GroupId") not in used, "DependencyViolation")
        case "DeletePlacementGroup":
            used = [one.placement.group_name for one in living(call)]
            require(given["GroupName"] not in used, "InvalidPlacementGroup.InUse")
