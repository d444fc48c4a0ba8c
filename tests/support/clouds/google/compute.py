"""Compute Engine, for one project."""

import copy
import itertools
import json
import re
from typing import Any

from refusal import RefusalError, already_exists, invalid, not_found, require_sound_labels

LINK = "https://www.googleapis.com/compute/v1/"
PROJECT = "projects/research"
ZONES = ("europe-west4-a", "europe-west4-b", "us-central1-a")
MACHINE_TYPES = {"c2-standard-4": 4, "c2-standard-8": 8, "c2-standard-60": 60, "n2-standard-2": 2, "n2-standard-4": 4}
PAGE_SIZE = 2


def page_of(items: list[Any], query: dict[str, str], key: str = "items") -> dict[str, Any]:
    start = int(query.get("pageToken", 0))
    end = start + PAGE_SIZE
    return {key: items[start:end]} | ({"nextPageToken": str(end)} if end < len(items) else {})


def path_in(link: str) -> str:
    return link[link.find("projects/") :]


class Compute:
    def __init__(self) -> None:
        self.numbers = itertools.count(10)
        self.stored: dict[str, Any] = {}
        self.offered: dict[str, Any] = {}
        for zone in ZONES:
            region = f"{PROJECT}/regions/{zone[:-2]}"
            self.offer(region)
            self.offer(f"{PROJECT}/zones/{zone}", region=LINK + region, status="UP")
            for name, cpus in MACHINE_TYPES.items():
                self.offer(f"{PROJECT}/zones/{zone}/machineTypes/{name}", guestCpus=cpus, memoryMb=4096 * cpus)
            for name in ("pd-standard", "pd-balanced", "pd-ssd"):
                self.offer(f"{PROJECT}/zones/{zone}/diskTypes/{name}")

    def offer(self, path: str, **facts: object) -> None:
        self.offered[path] = {"name": path.rpartition("/")[2], "selfLink": LINK + path} | facts

    def serve(self, method: str, path: str, query: dict[str, str], body: Any) -> Any:
        owner, _, name = path.rpartition("/")
        if "/images/" in path:
            return {"name": name, "selfLink": f"{LINK}{path.partition('/images/')[0]}/images/{name}"}
        if path == PROJECT:
            return {"name": name, "defaultServiceAccount": "1-compute@developer.gserviceaccount.com"}
        place = re.match(f"{PROJECT}/(zones|regions)/[^/]+", path)
        if not path.startswith(f"{PROJECT}/") or (place and place[0] not in self.offered):
            raise not_found(place[0] if place else "/".join(path.split("/")[:2]))
        if "/operations/" in path:
            return {"name": name, "status": "DONE"}
        if method == "GET":
            return self.read(path, query)
        if method == "POST" and owner not in self.stored:
            return self.operation_on(self.create(path, query, body))
        target = owner if method == "POST" else path
        if target not in self.stored:
            raise not_found(target)
        if method == "DELETE":
            self.delete(path)
        else:
            self.change(self.stored[target], name, body)
        return self.operation_on(target)

    def operation_on(self, path: str) -> dict[str, Any]:
        scope = "/".join(path.split("/")[: 3 if "/global/" in path else 4])
        name = f"operation-{next(self.numbers)}"
        place = {} if "/global/" in path else {scope.split("/")[2][:-1]: LINK + scope}
        target = {"targetLink": LINK + path, "targetId": self.stored.get(path, {"id": "0"})["id"]}
        return {"name": name, "status": "DONE", "selfLink": f"{LINK}{scope}/operations/{name}"} | place | target

    def read(self, path: str, query: dict[str, str]) -> Any:
        known = self.offered | self.stored
        kind = path.rpartition("/")[2]
        if "/aggregated/" in path:
            page = page_of([one for at, one in known.items() if at.split("/")[-2] == kind], query)
            scopes: dict[str, Any] = {}
            for one in page["items"]:
                scopes.setdefault("/".join(path_in(one["selfLink"]).split("/")[2:4]), {kind: []})[kind].append(one)
            return page | {"items": scopes}
        if path.replace("/global", "").count("/") % 2 == 0:
            return page_of([one for at, one in known.items() if at.rpartition("/")[0] == path], query)
        found = known.get(path) or next((one for one in self.stored.values() if one["id"] == kind), None)
        if found is None:
            raise not_found(path)
        return found

    def require_references(self, body: Any) -> None:
        for link in re.findall(r'"(?:network|subnetwork)": "([^"]*projects/[^"]+)"', json.dumps(body)):
            if path_in(link) not in self.stored:
                raise not_found(path_in(link))

    def create(self, folder: str, query: dict[str, str], body: Any) -> str:
        path, number = f"{folder}/{body['name']}", next(self.numbers)
        if not re.fullmatch("[a-z]([-a-z0-9]{0,61}[a-z0-9])?", body["name"]):
            raise invalid("resource.name", body["name"], "Must be a match of regex.")
        if path in self.stored:
            raise already_exists(path)
        if template := query.get("sourceInstanceTemplate"):
            properties = copy.deepcopy(self.read(path_in(template), {})["properties"])
            body = properties | {name: value for name, value in body.items() if value}
        require_sound_labels(body.get("labels") or body.get("properties", {}).get("labels", {}))
        self.require_references(body)
        scope, _, kind = folder.rpartition("/")
        body |= {
            "id": str(number),
            "selfLink": LINK + path,
            "status": "READY",
            "fingerprint": "AA==",
            "labelFingerprint": "AA==",
        }
        if not scope.endswith("/global"):
            body[scope.split("/")[2][:-1]] = LINK + scope
        if kind == "addresses":
            body.setdefault("address", f"203.0.113.{number % 250}")
        elif kind == "instances":
            self.boot(body, scope, number)
        self.stored[path] = body
        return path

    def boot(self, instance: Any, zone: str, number: int) -> None:
        machine_type = f"{zone}/machineTypes/{instance['machineType'].rpartition('/')[2]}"
        if machine_type not in self.offered:
            raise invalid("resource.machineType", machine_type, "That machine type does not exist in the zone.")
        instance |= {"status": "RUNNING", "machineType": LINK + machine_type}
        for card in instance["networkInterfaces"]:
            card |= {"name": "nic0", "networkIP": card.get("networkIP") or f"10.0.0.{number % 250}"}
            for way in card.get("accessConfigs", []):
                way.setdefault("natIP", f"203.0.113.{number % 250}")
        for disk in instance["disks"]:
            if "source" in disk:
                disk["source"] = f"{LINK}{zone}/disks/{disk['source'].rpartition('/')[2]}"
                continue
            wanted = disk.pop("initializeParams")
            made = {
                "name": instance["name"],
                "type": wanted.get("diskType", ""),
                "sizeGb": wanted.get("diskSizeGb", "10"),
            }
            made |= {"sourceImage": wanted.get("sourceImage"), "labels": wanted.get("labels", {})}
            disk["source"] = LINK + self.create(f"{zone}/disks", {}, made)

    def change(self, stored: Any, verb: str, body: Any) -> None:
        require_sound_labels(body.get("labels", {}))
        if verb == "setMachineType" and stored["status"] != "TERMINATED":
            raise RefusalError(400, "resourceNotReady", "The instance must be stopped.")
        changes = {"stop": {"status": "TERMINATED"}, "start": {"status": "RUNNING"}, "setMetadata": {"metadata": body}}
        stored |= changes.get(verb, body)

    def delete(self, path: str) -> None:
        for other, stored in self.stored.items():
            # A template holds nothing.
            if other != path and "/instanceTemplates/" not in other + path and f'{path}"' in json.dumps(stored):
                said = f"The resource '{path}' is already being used by '{other}'"
                raise RefusalError(400, "resourceInUseByAnotherResource", said)
        for disk in self.stored.pop(path).get("disks", []):
            if disk.get("autoDelete"):
                del self.stored[path_in(disk["source"])]

    def start_nodes(self, count: int) -> None:
        """As Cluster Toolkit's resume.py does, from each template for compute nodes."""
        for path, template in list(self.stored.items()):
            labels = template.get("properties", {}).get("labels", {})
            for index in range(count if labels.get("slurm_instance_role") == "compute" else 0):
                name = f"{labels['slurm_cluster_name']}-{labels['slurm_nodeset']}-{index}"
                self.create(f"{PROJECT}/zones/{ZONES[0]}/instances", {"sourceInstanceTemplate": path}, {"name": name})
