"""moto, with what it lacks for a cluster: `server.py PORT`. front.py says how it is steered. It also takes:
  reclaim     {id}: gives a spot instance its notice, and stops it two minutes later
  facts       {id}: what an instance was launched with
  add         {Action, ...}: a call of EC2 in eu-west-1, as if made in the console
Only an instance with a public address reaches the internet, which has the API and an empty source of packages.
"""

import base64
import gzip
import json
import os
import secrets
import sys
import threading
import traceback
from collections.abc import Callable
from email.message import Message
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from xml.etree import ElementTree

os.environ["MOTO_AMIS_PATH"] = str(Path(__file__).with_name("images.json"))

import prices
import refusals
from calls import ACCOUNT, Call, Refusal, xml_reply
from moto.ec2.models import ec2_backends
from moto.ec2.models.instance_types import INSTANCE_TYPES
from moto.ec2.models.instances import StateReason
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.test import Client

from front import Front, Reply, Request, handler_for
from iam import Iam
from internet import Internet, Site
from machines import Order

REGION = "eu-west-1"
REGIONS = (REGION, "us-east-1", "us-west-2")
POLICY = Path(__file__).parents[4] / "resources/modules/hpc/aws/policy.json"
STATE_CODES = {"pending": 0, "running": 16, "shutting-down": 32, "terminated": 48, "stopping": 64, "stopped": 80}


def set_state(instance: Any, name: str) -> None:
    instance.instance_state.name, instance.instance_state.code = name, STATE_CODES[name]


def name_of(resource: Any) -> str:
    return next((tag["value"] for tag in resource.get_tags() if tag["key"] == "Name"), "")


def page_of(reply: Reply, first: int, most: int) -> Reply:
    root = ElementTree.fromstring(reply.body)
    items = next(one for one in root if one.tag.endswith("Set"))
    if len(items) > first + most:
        ElementTree.SubElement(root, items.tag.rpartition("}")[0] + "}nextToken").text = str(first + most)
    items[:] = items[first : first + most]
    return Reply(200, ElementTree.tostring(root, default_namespace=root.tag[1:].partition("}")[0]), reply.headers)


class Aws(Front):
    def __init__(self) -> None:
        policy = json.loads(POLICY.read_text())
        super().__init__({"policy": policy, "denied": [], "quotas": {}, "flavors_without_host": [], "most_vpcs": 5})
        self.iam = Iam(self.settings)
        self.moto = Client(DomainDispatcherApplication(create_backend_app))
        self.ec2 = ec2_backends[ACCOUNT][REGION]
        self.lock = threading.RLock()
        self.replies_by_token: dict[tuple[str, str], Reply] = {}
        self.catalog: dict[tuple[str, str], Reply] = {}
        self.placement_groups: dict[str, dict[str, Any]] = {}
        self.spot_requests: dict[str, dict[str, Any]] = {}
        self.orders: dict[str, Order] = {}
        self.launches: dict[str, dict[str, Any]] = {}
        self.reclaimed: set[str] = set()

    def name_of(self, request: Request) -> str:
        return Call(request).action

    def failure(self, request: Request, status: int) -> Reply:
        throttled = (
            Refusal("RequestLimitExceeded", status=503) if Call(request).service == "ec2" else Refusal("Throttling")
        )
        return Call(request).refusal(throttled if status == 429 else Refusal("InternalError", status=status))

    def serve(self, request: Request) -> Reply:
        call = Call(request)
        with self.lock:
            try:
                if request.peer != "127.0.0.1" and not self.is_public(request.peer):
                    raise ConnectionRefusedError(request.peer)
                self.iam.admit(call)
                token = (call.action, call.arguments.get("ClientToken", secrets.token_hex()))
                reply = self.replies_by_token.get(token) or self.carry_out(call)
                if reply.status == 200 and "ClientToken" in call.arguments:
                    self.replies_by_token[token] = reply
                return reply
            except Refusal as refusal:
                print(call.action, refusal.code, refusal.message, file=sys.stderr)
                return call.refusal(refusal)

    def carry_out(self, call: Call) -> Reply:
        if call.is_json:
            return prices.answer(call, self.settings)
        if call.service != "ec2":
            return self.iam.answer(call) or self.ask_moto(call)
        refusals.check(call, self.settings, self.placement_groups)
        if own := self.answer_for_moto(call):
            return own
        before = {one.id: one.state for one in call.ec2.all_instances()}
        reply = self.ask_moto(call)
        if reply.status == 200:
            self.follow(call, before)
        if reply.status == 200 and "MaxResults" in call.arguments:
            return page_of(reply, int(call.arguments.get("NextToken", 0)), int(call.arguments["MaxResults"]))
        return reply

    def ask_moto(self, call: Call) -> Reply:
        headers = {name: call.request.headers[name] for name in ("Authorization", "Content-Type")}
        arguments = {name: value for name, value in call.arguments.items() if name not in ("MaxResults", "NextToken")}
        form = urlencode(arguments)
        if (call.region, form) in self.catalog:
            return self.catalog[call.region, form]
        answer = self.moto.post("/", headers=headers, data=form)
        reply = Reply(answer.status_code, answer.data, dict(answer.headers))
        # They take moto a second, and never change.
        if call.action.startswith("DescribeInstanceType"):
            self.catalog[call.region, form] = reply
        return reply

    def answer_for_moto(self, call: Call) -> Reply | None:
        given = call.arguments
        match call.action:
            case "DescribeRegions":
                return xml_reply(call, {"regionInfo": [{"regionName": name} for name in REGIONS]})
            case "CreatePlacementGroup":
                refusals.require(given["GroupName"] not in self.placement_groups, "InvalidPlacementGroup.Duplicate")
                keys = [key for key in given if key.startswith("TagSpecification.1.Tag.") and key.endswith(".Key")]
                group = {"groupName": given["GroupName"], "state": "available", "strategy": given["Strategy"]}
                group["tagSet"] = [{"key": given[key], "value": given[key.replace("Key", "Value")]} for key in keys]
                self.placement_groups[given["GroupName"]] = group | {"groupId": "pg-" + secrets.token_hex(8)}
                return xml_reply(call, {"placementGroup": self.placement_groups[given["GroupName"]]})
            case "DescribePlacementGroups":
                names = call.values("GroupName") or list(self.placement_groups) * (call.region == REGION)
                refusals.require(self.placement_groups.keys() >= set(names), "InvalidPlacementGroup.Unknown")
                return xml_reply(call, {"placementGroupSet": [self.placement_groups[name] for name in names]})
            case "DeletePlacementGroup":
                refusals.require(self.placement_groups.pop(given["GroupName"], None), "InvalidPlacementGroup.Unknown")
                return xml_reply(call, {"return": True})
            case "DescribeSpotInstanceRequests" | "CancelSpotInstanceRequests":
                requests = [self.spot_requests[one] for one in call.values("SpotInstanceRequestId")]
                for request in requests if call.action.startswith("Cancel") else []:
                    request["state"] = "cancelled"
                return xml_reply(call, {"spotInstanceRequestSet": requests})
        return None

    def operate(self, instance: Any, work: Callable[[Order], None], during: str, after: str) -> None:
        def carry_out() -> None:
            try:
                work(self.orders[instance.id])
            except Exception:
                traceback.print_exc()
            with self.lock:
                if instance.state == during:
                    set_state(instance, after)

        set_state(instance, during)
        self.hypervisor.submit(carry_out)

    def launch(self, instance: Any, call: Call) -> None:
        given, facts = call.arguments, INSTANCE_TYPES[instance.instance_type]
        self.launches[instance.id] = {name: value for name, value in given.items() if name != "UserData"}
        instance.placement.group_name = given.get("Placement.GroupName")
        # moto leaves those of the network card off the instance.
        instance.security_groups = list(instance.nics[0].group_set)
        instance.cpu_options = {"CoreCount": facts["VCpuInfo"]["DefaultVCpus"], "ThreadsPerCore": 1}
        if instance.lifecycle:
            instance.spot_instance_request_id = "sir-" + secrets.token_hex(4)
            options = "InstanceMarketOptions.SpotOptions."
            self.spot_requests[instance.spot_instance_request_id] = {
                "spotInstanceRequestId": instance.spot_instance_request_id,
                "state": "active",
                "status": {"code": "fulfilled"},
                "type": given.get(options + "SpotInstanceType", "one-time"),
                "instanceInterruptionBehavior": given.get(options + "InstanceInterruptionBehavior", "terminate"),
            }
        if "UserData" in given:
            self.orders[instance.id] = Order(
                id=instance.id.removeprefix("i-"),
                vcpus=facts["VCpuInfo"]["DefaultVCpus"],
                memory_mb=facts["MemoryInfo"]["SizeInMiB"],
                address=instance.private_ip,
                cidr=call.ec2.get_subnet(instance.subnet_id).cidr_block,
                user_data=gzip.decompress(base64.b64decode(given["UserData"])).decode(),
                vendor_data=self.settings["vendor_data"],
            )
            self.operate(instance, self.machines.create, "pending", "running")

    def follow(self, call: Call, before: dict[str, str]) -> None:
        """Has the machines do what moto has noted."""
        given = call.arguments
        for instance in call.ec2.all_instances():
            change = (before.get(instance.id), instance.state)
            if instance.id not in before:
                self.launch(instance, call)
            elif instance.id not in self.orders or change[0] == change[1]:
                continue
            elif change == ("stopped", "running"):
                self.operate(instance, self.machines.power_on, "pending", "running")
            elif change == ("running", "stopped"):
                self.reclaimed.discard(instance.id)
                self.operate(instance, self.machines.power_off, "stopping", "stopped")
            elif change[1] == "terminated" and change[0] != "shutting-down":
                instance.__del__()  # It frees the address.
                for address in call.ec2.addresses:
                    if address.instance is instance:
                        address.instance = address.eni = address.association_id = None
                self.operate(instance, self.machines.delete, "shutting-down", "terminated")
            else:
                set_state(instance, before[instance.id])
        if call.action == "AssociateAddress" and given["InstanceId"] in self.orders:
            address = next(one for one in call.ec2.addresses if one.allocation_id == given["AllocationId"])
            self.hypervisor.submit(self.machines.publish, self.orders[given["InstanceId"]], address.public_ip)
        elif call.action in ("AttachVolume", "ModifyVolume"):
            volume = call.ec2.get_volume(given["VolumeId"])
            if volume.attachment:
                order = self.orders[volume.attachment.instance.id]
                self.hypervisor.submit(self.machines.attach, order, volume.id.replace("-", ""), volume.size)
        elif call.action == "DeleteVolume" and not call.ec2.volumes:
            self.hypervisor.submit(self.machines.end)

    def instance_at(self, address: str) -> Any:
        return next(one for one in self.ec2.all_instances() if one.private_ip == address and one.state != "terminated")

    def is_public(self, address: str) -> bool:
        return any(one.instance and one.instance.private_ip == address for one in self.ec2.addresses)

    def tell_metadata(self, request: Request) -> Reply:
        if (request.method, request.path) == ("PUT", "/latest/api/token"):
            return Reply(200, b"token") if request.headers["X-aws-ec2-metadata-token-ttl-seconds"] else Reply(400, b"")
        if request.headers["X-aws-ec2-metadata-token"] != "token":
            return Reply(401, b"")
        with self.lock:
            instance = self.instance_at(request.peer)
            profile = self.iam.backend.instance_profiles.get(self.launches[instance.id].get("IamInstanceProfile.Name"))
            path = request.path.removeprefix("/latest/meta-data/")
            if path == "spot/instance-action" and instance.id in self.reclaimed:
                return Reply.of_json({"action": "stop"})
            if profile and path == "iam/security-credentials/":
                return Reply(200, profile.roles[0].name.encode())
            if profile and path == f"iam/security-credentials/{profile.roles[0].name}":
                return Reply.of_json(self.iam.keys_for(profile.roles[0].name))
        return Reply(404, b"")

    def serve_packages(self, request: Request) -> Reply:
        with self.lock:
            if not self.is_public(request.peer):
                raise ConnectionRefusedError(request.peer)
        if request.path == "/peer":
            return Reply(200, request.peer.encode())
        return Reply(200 if request.path.endswith("/Packages") else 404, b"")

    def internet(self, folder: Path) -> Internet:
        metadata = Site(80, handler_for(self.tell_metadata), address="169.254.169.254")
        packages = Site(80, handler_for(self.serve_packages))
        return Internet(folder, [self.site(443, f"ec2.{REGION}.amazonaws.com"), metadata, packages])

    def interrupt(self, instance: Any) -> None:
        with self.lock:
            if instance.id in self.reclaimed:
                instance.state_reason = StateReason("Spot instance shutdown", "Server.SpotInstanceShutdown")
                self.operate(instance, self.machines.power_off, "stopping", "stopped")

    def steer_other_node(self, existing: str | None) -> list[str]:
        with self.lock:
            if existing:
                self.ec2.terminate_instances([existing])
                return []
            tags = {"instance": {"hpc-node-of": "another"}}
            options = {"instance_type": "m6i.large", "is_instance_type_default": False, "region_name": REGION}
            return [self.ec2.run_instances("ami-00000000000000001", 1, None, [], tags=tags, **options).instances[0].id]

    def steer(self, what: str, given: Any) -> object:
        if what == "other-node":
            return self.steer_other_node(given.get("id"))
        if what not in ("reclaim", "facts", "add"):
            return super().steer(what, given)
        with self.lock:
            if what == "add":
                headers = Message()
                headers["Authorization"] = (
                    f"AWS4-HMAC-SHA256 Credential=A/1/{REGION}/ec2/aws4_request, SignedHeaders=host, Signature=0"
                )
                headers["Content-Type"] = "application/x-www-form-urlencoded"
                body = urlencode(given | {"Version": "2016-11-15"}).encode()
                return [self.carry_out(Call(Request("POST", "/", headers, body, ""))).body.decode()]
            instance = self.ec2.get_instance(given["id"])
            if what == "reclaim":
                self.reclaimed.add(instance.id)
                threading.Timer(120, self.interrupt, [instance]).start()
            return [self.launches[instance.id] | {"SourceDestCheck": instance.source_dest_check}]

    def report(self) -> list[dict[str, Any]]:
        with self.lock:
            ec2, iam = self.ec2, self.iam.backend
            tagged = {
                "instance": [one for one in ec2.all_instances() if one.state != "terminated"],
                "volume": ec2.volumes.values(),
                "floating_ip": ec2.addresses,
                "network": ec2.vpcs.values(),
                "subnet": ec2.describe_subnets(),
                "gateway": ec2.internet_gateways.values(),
                "route_table": ec2.route_tables.values(),
                "security_group": ec2.describe_security_groups(),
            }
            found = [
                {"kind": kind, "id": one.id, "name": name_of(one)}
                | {"billed": kind in ("volume", "floating_ip") or kind == "instance" and one.state != "stopped"}
                for kind, made in tagged.items()
                for one in made
                if name_of(one)
            ]
            named = {
                "disk": [one.id for one in ec2.volumes.values() if not name_of(one)],
                "role": [one.name for one in iam.roles.values()],
                "instance_profile": list(iam.instance_profiles),
                "placement_group": list(self.placement_groups),
                "spot_request": [name for name, one in self.spot_requests.items() if one["state"] == "active"],
            }
            return found + [{"kind": kind, "id": one, "name": one} for kind, names in named.items() for one in names]


if __name__ == "__main__":
    Aws().run(int(sys.argv[1]))
