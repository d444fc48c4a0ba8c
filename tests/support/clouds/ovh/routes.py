"""The calls of OVH's API that its OpenTofu provider and hpcdeck make, as the provider's source reads them."""

import re
import uuid
from collections.abc import Callable
from datetime import UTC, datetime

import offers
from project import Project, Refusal, Resource

PROJECT_ID = "0123456789abcdef0123456789abcdef"
V1 = "/1.0/cloud/project/{project}"
REGION = V1 + "/region/{}"
FLOATING = "/v2/publicCloud/project/{project}/publicIp/floating"
VOLUMES = "/v2/publicCloud/project/{project}/storage/block/volume"

ROUTES: list[tuple[str, re.Pattern, Callable]] = []


def route(method: str, path: str) -> Callable:
    """A handler gets the project, the body or else the query, and each {} of the path."""
    pattern = re.compile(path.replace("{project}", "{}").replace("{}", "([^/]+)"))

    def register(handler: Callable) -> Callable:
        ROUTES.append((method, pattern, handler))
        return handler

    return register


def answer(project: Project, method: str, path: str, given: dict) -> object:
    for own_method, pattern, handler in ROUTES:
        if own_method == method and (match := pattern.fullmatch(path)):
            if match[1] != PROJECT_ID:
                raise Refusal(404, "This service does not exist")
            return handler(project, given, *match.groups()[1:])
    raise Refusal(404, f"Got an invalid (or empty) URL: {method} {path}")


def require_region(region: str) -> str:
    if region not in offers.REGIONS:
        raise Refusal(400, f"Invalid region parameter: {region}")
    return region


# The project, and what it has on offer.


@route("GET", V1)
def get_project(project, given):
    return {"project_id": PROJECT_ID, "description": "Stand-in", "status": "ok", "access": "full"}


@route("GET", V1 + "/vrack")
def get_vrack(project, given):
    if not project.settings["vrack"]:
        raise Refusal(404, "Your project is not attached to a vRack")
    return {"id": "pn-1000", "name": "", "description": ""}


@route("GET", V1 + "/region")
def list_regions(project, given):
    return [*offers.REGIONS, offers.STORAGE_REGION]


@route("GET", REGION)
def get_region(project, given, region):
    return offers.region(region)


@route("GET", REGION + "/quota")
def get_quota(project, given, region):
    return project.quota(require_region(region))


@route("GET", V1 + "/flavor")
def list_flavors(project, given):
    regions = [require_region(given["region"])] if "region" in given else offers.REGIONS
    return [
        offers.flavor(region, name, project.room_for(region, name))
        for region in regions
        for name in offers.FLAVORS
    ]


@route("GET", V1 + "/image")
def list_images(project, given):
    return offers.images(require_region(given.get("region", "")), project.settings["image_edition"])


@route("GET", V1 + "/operation/{}")
def get_operation(project, given, operation):
    return project.operation(operation)


# SSH keys.


def key_json(key: Resource) -> dict:
    return {"id": key.id, "name": key.name, "publicKey": key.facts["key"], "regions": list(offers.REGIONS)}


@route("POST", V1 + "/sshkey")
def create_key(project, given):
    if any(key.name == given["name"] for key in project.all("ssh_key")):
        raise Refusal(409, "An SSH key of that name exists")
    return key_json(project.add("ssh_key", given["name"], "", {"key": given["publicKey"]}, []))


@route("GET", V1 + "/sshkey")
def list_keys(project, given):
    return [key_json(key) for key in project.all("ssh_key")]


@route("GET", V1 + "/sshkey/{}")
def get_key(project, given, key):
    return key_json(project.find("ssh_key", key))


@route("DELETE", V1 + "/sshkey/{}")
def delete_key(project, given, key):
    project.delete("ssh_key", key, at_once=True)


# Private networks and their subnets.


def network_json(network: Resource) -> dict:
    status = network.status("BUILDING", "ACTIVE", "DELETING")
    openstack_id = None if status == "BUILDING" else network.facts["openstack_id"]
    return {
        "id": network.id,
        "name": network.name,
        "vlanId": network.facts["vlan"],
        "type": "private",
        "status": status,
        "regions": [{"region": network.region, "status": status, "openstackId": openstack_id}],
    }


@route("POST", V1 + "/network/private")
def create_network(project, given):
    vlan = given["vlanId"]
    if not project.settings["vrack"]:
        raise Refusal(400, "Your project is not attached to a vRack")
    if any(network.facts["vlan"] == vlan for network in project.all("network")):
        raise Refusal(400, f"VLAN {vlan} is already used")
    facts = {"id": f"pn-1000_{vlan}", "vlan": vlan, "openstack_id": str(uuid.uuid4())}
    return network_json(project.add("network", given["name"], require_region(given["regions"][0]), facts, []))


@route("GET", V1 + "/network/private")
def list_networks(project, given):
    return [network_json(network) for network in project.all("network")]


@route("GET", V1 + "/network/private/{}")
def get_network(project, given, network):
    return network_json(project.find("network", network))


@route("PUT", V1 + "/network/private/{}")
def rename_network(project, given, network):
    project.find("network", network).name = given["name"]


@route("DELETE", V1 + "/network/private/{}")
def delete_network(project, given, network):
    project.delete("network", network)


def subnet_json(subnet: Resource) -> dict:
    order = subnet.facts["order"]
    return {
        "id": subnet.id,
        "name": subnet.name,
        "cidr": order["cidr"],
        "ipVersion": 4,
        "dhcpEnabled": order["enableDhcp"],
        "gatewayIp": order["cidr"].rsplit(".", 1)[0] + ".1",
        "allocationPools": order.get("allocationPools", []),
        "hostRoutes": [],
        "dnsNameServers": ["213.186.33.99"],
    }


@route("POST", REGION + "/network/{}/subnet")
def create_subnet(project, given, region, network):
    holds = [project.find("network", network)]
    return subnet_json(project.add("subnet", given["name"], require_region(region), {"order": given}, holds))


@route("GET", REGION + "/network/{}/subnet")
def list_subnets(project, given, region, network):
    network_id = project.find("network", network).id
    return [subnet_json(subnet) for subnet in project.all("subnet", region) if network_id in subnet.holds]


@route("GET", REGION + "/network/{}/subnet/{}")
def get_subnet(project, given, region, network, subnet):
    return subnet_json(project.find("subnet", subnet))


@route("DELETE", REGION + "/network/{}/subnet/{}")
def delete_subnet(project, given, region, network, subnet):
    project.delete("subnet", subnet, at_once=True)


# Gateways.


def gateway_json(gateway: Resource) -> dict:
    return {
        "id": gateway.id,
        "name": gateway.name,
        "region": gateway.region,
        "model": gateway.facts["model"],
        "status": gateway.status("building", "active", "down"),
        "interfaces": [],
        "externalInformation": {"networkId": "external", "ips": []},
    }


@route("POST", REGION + "/network/{}/subnet/{}/gateway")
def create_gateway(project, given, region, network, subnet):
    if len(project.all("gateway", region)) >= project.settings["max_gateways"]:
        raise Refusal(400, "Quota exceeded for resources: router")
    holds = [project.find("subnet", subnet)]
    gateway = project.add("gateway", given["name"], region, {"model": given["model"]}, holds)
    return project.begin("gateway#create", gateway)


@route("GET", REGION + "/gateway")
def list_gateways(project, given, region):
    return [gateway_json(gateway) for gateway in project.all("gateway", require_region(region))]


@route("GET", REGION + "/gateway/{}")
def get_gateway(project, given, region, gateway):
    return gateway_json(project.find("gateway", gateway))


@route("DELETE", REGION + "/gateway/{}")
def delete_gateway(project, given, region, gateway):
    return project.begin("gateway#delete", project.delete("gateway", gateway))


# Floating addresses.


def floating_json(address: Resource) -> dict:
    place = {"description": address.name, "location": {"region": address.region}}
    return {
        "id": address.id,
        "checksum": "0",
        "createdAt": "2026-01-01T00:00:00Z",
        "updatedAt": "2026-01-01T00:00:00Z",
        "resourceStatus": address.status("CREATING", "READY", "DELETING"),
        "currentTasks": [],
        "targetSpec": place,
        "currentState": place | {"id": address.facts["openstack_id"], "ip": address.id, "status": "DOWN"},
    }


@route("POST", FLOATING)
def create_floating(project, given):
    wanted = given["targetSpec"]
    region = require_region(wanted["location"]["region"])
    if len(project.all("floating_ip", region)) >= project.settings["max_floating_ips"]:
        raise Refusal(400, "Quota exceeded for resources: floatingip")
    # On loopback, so that whatever tries to reach a head stays on this machine.
    project.addresses += 1
    facts = {"id": f"127.0.9.{project.addresses}", "openstack_id": str(uuid.uuid4())}
    return floating_json(project.add("floating_ip", wanted.get("description", ""), region, facts, []))


@route("GET", FLOATING)
def list_floating(project, given):
    return [floating_json(address) for address in project.all("floating_ip")]


@route("GET", FLOATING + "/{}")
def get_floating(project, given, address):
    return floating_json(project.find("floating_ip", address))


@route("DELETE", FLOATING + "/{}")
def delete_floating(project, given, address):
    return floating_json(project.delete("floating_ip", address))


# Instances.


def instance_json(instance: Resource) -> dict:
    return {
        "id": instance.id,
        "name": instance.name,
        "region": instance.region,
        "status": instance.status("BUILD", instance.power, "DELETING"),
        "flavorId": offers.flavor_id(instance.region, instance.facts["flavor"]),
        "created": datetime.fromtimestamp(instance.created, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "flavorName": instance.facts["flavor"],
        "imageId": instance.facts["image"],
        "sshKey": instance.facts["key"],
        "addresses": [{"ip": instance.facts["address"], "version": 4}],
        "attachedVolumes": [],
    }


@route("POST", REGION + "/instance")
def create_instance(project, given, region):
    flavors = {offers.flavor_id(region, name): name for name in offers.FLAVORS}
    if given["flavor"]["id"] not in flavors:
        raise Refusal(400, "Invalid flavor")
    flavor = flavors[given["flavor"]["id"]]
    if project.room_for(region, flavor) == 0:
        raise Refusal(400, "Quota exceeded for cores, instances or ram")
    private = given["network"]["private"]
    facts = {
        "flavor": flavor,
        "image": given["bootFrom"]["imageId"],
        "key": given["sshKey"]["name"],
        "address": private["ip"],
    }
    subnet = project.find("subnet", private["network"]["subnetId"])
    if any(other.facts["address"] == private["ip"] and subnet.id in other.holds for other in project.all("instance")):
        raise Refusal(409, f"IP address {private['ip']} already allocated in subnet {subnet.id}")
    public_address = project.find("floating_ip", private["floatingIp"]["id"]).id if "floatingIp" in private else None
    user_data = given.get("userData", "")
    # OpenStack takes 65,535 bytes of it in base64.
    if len(user_data.encode()) > 49149:
        raise Refusal(400, "Invalid input for field/attribute user_data: it is too long")
    instance = project.add("instance", given["name"], region, facts, [subnet])
    project.boot(instance, subnet.facts["order"]["cidr"], user_data, public_address)
    return project.begin("instance#create", instance)


def require_power(instance: Resource, action: str, *allowed: str) -> Resource:
    if instance.power not in allowed:
        raise Refusal(409, f"Cannot '{action}' instance {instance.id} while it is in vm_state {instance.power.lower()}")
    return instance


@route("POST", V1 + "/instance/{}/shelve")
def shelve_instance(project, given, instance):
    running = require_power(project.find("instance", instance), "shelve", "ACTIVE", "SHUTOFF")
    project.operate(running, project.machines.power_off, "SHELVING", "SHELVED_OFFLOADED")


@route("POST", V1 + "/instance/{}/unshelve")
def unshelve_instance(project, given, instance):
    shelved = require_power(project.find("instance", instance), "unshelve", "SHELVED_OFFLOADED")
    if shelved.facts["flavor"] in project.settings["flavors_without_host"]:
        return
    if project.settings["starts_without_host"] > 0:
        project.settings["starts_without_host"] -= 1
        return
    project.operate(shelved, project.machines.power_on, "UNSHELVING", "ACTIVE")


@route("POST", V1 + "/instance/{}/stop")
def stop_instance(project, given, instance):
    running = require_power(project.find("instance", instance), "stop", "ACTIVE")
    project.operate(running, project.machines.power_off, "POWERING_OFF", "SHUTOFF")


@route("POST", V1 + "/instance/{}/start")
def start_instance(project, given, instance):
    stopped = require_power(project.find("instance", instance), "start", "SHUTOFF")
    project.operate(stopped, project.machines.power_on, "POWERING_ON", "ACTIVE")


@route("GET", V1 + "/instance")
def list_instances(project, given):
    return [instance_json(instance) for instance in project.all("instance")]


@route("GET", V1 + "/instance/{}")
def get_instance(project, given, instance):
    return instance_json(project.find("instance", instance))


@route("GET", REGION + "/instance/{}")
def get_instance_in_region(project, given, region, instance):
    return instance_json(project.find("instance", instance))


@route("DELETE", V1 + "/instance/{}")
def delete_instance(project, given, instance):
    project.delete("instance", instance)


# Volumes. The provider makes them in version 2 of the API, and only version 1 attaches them.


def volume_json(volume: Resource) -> dict:
    wanted = {
        "name": volume.name,
        "size": volume.facts["size"],
        "volumeType": volume.facts["type"],
        "location": {"region": volume.region},
        "encryption": {"enabled": False},
    }
    return {
        "id": volume.id,
        "checksum": f"{volume.name} {volume.facts['size']}",
        "createdAt": "2026-01-01T00:00:00Z",
        "updatedAt": "2026-01-01T00:00:00Z",
        "resourceStatus": volume.status("CREATING", "READY", "DELETING"),
        "targetSpec": wanted,
        "currentState": wanted | {"bootable": False, "status": "AVAILABLE"},
    }


def require_gigabytes(project: Project, region: str, more: int) -> None:
    quota = project.quota(region)["volume"]
    if quota["usedGigabytes"] + more > quota["maxGigabytes"]:
        raise Refusal(400, "Quota exceeded for resources: gigabytes")


@route("POST", VOLUMES)
def create_volume(project, given):
    wanted = given["targetSpec"]
    region = require_region(wanted["location"]["region"])
    require_gigabytes(project, region, wanted["size"])
    facts = {"size": wanted["size"], "type": wanted["volumeType"]}
    return volume_json(project.add("volume", wanted["name"], region, facts, []))


@route("GET", VOLUMES)
def list_volumes(project, given):
    return [volume_json(volume) for volume in project.all("volume")]


@route("GET", VOLUMES + "/{}")
def get_volume(project, given, volume):
    return volume_json(project.find("volume", volume))


@route("PUT", VOLUMES + "/{}")
def update_volume(project, given, volume_id):
    volume = project.find("volume", volume_id)
    if given["checksum"] != volume_json(volume)["checksum"]:
        raise Refusal(409, "The checksum does not match")
    size = given["targetSpec"]["size"]
    if size < volume.facts["size"]:
        raise Refusal(400, "New size must be greater than current size")
    require_gigabytes(project, volume.region, size - volume.facts["size"])
    volume.name, volume.facts["size"] = given["targetSpec"]["name"], size
    if holder := project.holder_of(volume):
        project.hypervisor.submit(project.machines.attach, holder.order, volume.id, size)
    return volume_json(volume)


@route("DELETE", VOLUMES + "/{}")
def delete_volume(project, given, volume):
    return volume_json(project.delete("volume", volume))


@route("GET", V1 + "/volume/{}")
def get_attachment(project, given, volume_id):
    volume = project.find("volume", volume_id)
    holder = project.holder_of(volume)
    status = volume.status("creating", "in-use" if holder else "available", "deleting")
    return {"id": volume.id, "name": volume.name, "status": status, "attachedTo": [holder.id] if holder else []}


@route("POST", V1 + "/volume/{}/attach")
def attach_volume(project, given, volume_id):
    volume = project.find("volume", volume_id)
    instance = require_power(project.find("instance", given["instanceId"]), "attach_volume", "ACTIVE", "SHUTOFF")
    if project.holder_of(volume) or instance.region != volume.region:
        raise Refusal(400, f"Invalid volume: {volume.id} is in use, or in another region")
    instance.holds.append(volume.id)
    project.hypervisor.submit(project.machines.attach, instance.order, volume.id, volume.facts["size"])


@route("POST", V1 + "/volume/{}/detach")
def detach_volume(project, given, volume_id):
    instance = project.find("instance", given["instanceId"])
    if volume_id not in instance.holds:
        raise Refusal(404, f"Instance {instance.id} is not attached to volume {volume_id}")
    instance.holds.remove(volume_id)
    instance.order.volume = None
