"""One Public Cloud project: its resources, their states over time, its quota and its bill."""

import time
import traceback
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import machines
import offers
from internet import Internet

BILLED = ("instance", "gateway", "floating_ip", "volume")


class Refusal(Exception):
    def __init__(self, status: int, message: str, code: str | None = None):
        super().__init__(message)
        self.status = status
        self.body = {"message": message} | ({"errorCode": code} if code else {})


@dataclass
class Resource:
    kind: str
    id: str
    name: str
    region: str
    facts: dict
    ready_at: float
    # The ids of those that cannot be deleted while this exists.
    holds: list[str] = field(default_factory=list)
    gone_at: float | None = None
    # Of an instance.
    order: machines.Order | None = None
    power: str = "ACTIVE"
    created: float = field(default_factory=time.time)
    seconds_off: float = 0
    off_since: float | None = None

    def set_power(self, power: str) -> None:
        self.seconds_off += time.time() - self.off_since if self.off_since else 0
        self.power = power
        self.off_since = None if self.is_billed() else time.time()

    def seconds_billed(self) -> float:
        return (self.off_since or time.time()) - self.created - self.seconds_off

    def status(self, building: str, ready: str, deleting: str) -> str:
        if self.gone_at is not None:
            return deleting
        return ready if time.monotonic() >= self.ready_at else building

    def is_billed(self) -> bool:
        return self.kind in BILLED and self.power != "SHELVED_OFFLOADED"


class Project:
    def __init__(self) -> None:
        # A test may change any of these.
        self.settings = {
            "seconds": 1.0,  # That it takes to build or delete anything.
            "vrack": True,
            "starts_without_host": 0,  # So many orders to unshelve are taken, and then find no free host.
            "flavors_without_host": [],  # The same becomes of every order for one of these.
            "image_edition": 1,
            "vendor_data": "",  # A script that virtual machines run before their user data's commands.
            "max_cores": 34,
            "max_instances": 8,
            "max_ram": 420 * 1024,
            "max_floating_ips": 2,
            "max_gateways": 2,
            "max_gigabytes": 10000,
        }
        self.resources: dict[str, Resource] = {}
        self.operations: dict[str, tuple[str, Resource, float]] = {}
        self.addresses = 0
        self.machines = machines.Records(Path(), Internet(Path(), []))
        # One thing at a time happens to machines, and no call waits for it.
        self.hypervisor = ThreadPoolExecutor(max_workers=1)

    def operate(self, instance: Resource, work: Callable, during: str, after: str) -> None:
        def carry_out() -> None:
            try:
                work(instance.order)
                instance.set_power(after)
            except Exception:
                traceback.print_exc()
                instance.set_power("ERROR")

        instance.set_power(during)
        self.hypervisor.submit(carry_out)

    def boot(self, instance: Resource, cidr: str, user_data: str, public_address: str | None) -> None:
        flavor, address = instance.facts["flavor"], instance.facts["address"]
        vendor_data = self.settings["vendor_data"]
        vcpus, memory, gpus, _ = offers.FLAVORS[flavor]
        instance.order = machines.Order(
            instance.id, vcpus, memory * 1024, address, cidr, user_data, public_address, vendor_data, gpus
        )
        self.operate(instance, self.machines.create, "BUILD", "ACTIVE")

    def all(self, kind: str | None = None, region: str | None = None) -> list[Resource]:
        now = time.monotonic()
        return [
            resource
            for resource in self.resources.values()
            if (resource.gone_at is None or resource.gone_at > now)
            and kind in (None, resource.kind)
            and region in (None, resource.region)
        ]

    def find(self, kind: str, resource_id: str) -> Resource:
        for resource in self.all(kind):
            if resource_id in (resource.id, resource.facts.get("openstack_id")):
                return resource
        raise Refusal(404, f"The {kind} {resource_id} does not exist")

    def add(self, kind: str, name: str, region: str, facts: dict, holds: list[Resource]) -> Resource:
        resource_id = facts.get("id") or str(uuid.uuid4())
        ready_at = time.monotonic() + self.settings["seconds"]
        resource = Resource(kind, resource_id, name, region, facts, ready_at, [held.id for held in holds])
        self.resources[resource_id] = resource
        return resource

    def delete(self, kind: str, resource_id: str, at_once: bool = False) -> Resource:
        resource = self.find(kind, resource_id)
        for other in self.all():
            if resource.id in other.holds:
                raise Refusal(409, f"The {kind} is in use by the {other.kind} {other.id}")
        if resource.gone_at is None:
            resource.gone_at = time.monotonic() + (0 if at_once else self.settings["seconds"])
            if resource.order:
                self.operate(resource, self.machines.delete, "DELETING", "DELETED")
        return resource

    def holder_of(self, volume: Resource) -> Resource | None:
        return next((instance for instance in self.all("instance") if volume.id in instance.holds), None)

    def delete_in_console(self, resource_id: str) -> None:
        resource = self.resources[resource_id]
        resource.gone_at = 0
        if resource.order:
            self.operate(resource, self.machines.delete, "DELETING", "DELETED")

    def begin(self, action: str, resource: Resource) -> dict:
        operation_id = str(uuid.uuid4())
        self.operations[operation_id] = (action, resource, time.monotonic() + self.settings["seconds"])
        return self.operation(operation_id) | {"status": "created"}

    def operation(self, operation_id: str) -> dict:
        if operation_id not in self.operations:
            raise Refusal(404, f"The operation {operation_id} does not exist")
        action, resource, done_at = self.operations[operation_id]
        done = time.monotonic() >= done_at
        return {
            "id": operation_id,
            "action": action,
            "createdAt": "2026-01-01T00:00:00Z",
            "progress": 100 if done else 50,
            "regions": [resource.region],
            "resourceId": resource.id if done else None,
            "status": "completed" if done else "in-progress",
        }

    def quota(self, region: str) -> dict:
        sizes = [offers.FLAVORS[instance.facts["flavor"]] for instance in self.all("instance", region)]
        return {
            "region": region,
            "instance": {
                "maxCores": self.settings["max_cores"],
                "maxInstances": self.settings["max_instances"],
                "maxRam": self.settings["max_ram"],
                "usedCores": sum(size[0] for size in sizes),
                "usedInstances": len(sizes),
                "usedRAM": sum(size[1] for size in sizes) * 1024,
            },
            "volume": {
                "maxGigabytes": self.settings["max_gigabytes"],
                "usedGigabytes": sum(volume.facts["size"] for volume in self.all("volume", region)),
                "maxVolumeCount": 100,
                "volumeCount": len(self.all("volume", region)),
            },
            "network": {
                "maxFloatingIPs": self.settings["max_floating_ips"],
                "maxGateways": self.settings["max_gateways"],
                "usedFloatingIPs": len(self.all("floating_ip", region)),
                "usedGateways": len(self.all("gateway", region)),
            },
        }

    def room_for(self, region: str, flavor: str) -> int:
        """As if no other flavor were ordered, which is how OVH counts a flavor's quota."""
        vcpus, memory, _, _ = offers.FLAVORS[flavor]
        quota = self.quota(region)["instance"]
        return max(
            0,
            min(
                quota["maxInstances"] - quota["usedInstances"],
                (quota["maxCores"] - quota["usedCores"]) // vcpus,
                (quota["maxRam"] - quota["usedRAM"]) // (memory * 1024),
            ),
        )

    def report(self) -> list[dict]:
        return [
            {"kind": one.kind, "id": one.id, "name": one.name, "billed": one.is_billed()}
            | {"status": one.power, "seconds_billed": one.seconds_billed()}
            | one.facts
            for one in self.all()
        ]
