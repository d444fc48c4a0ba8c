"""What a site's administrators would have made: `seed.py catalog`, and once the services run, `seed.py offers`."""

import http.client
import json
import sys
from typing import Any

PUBLIC = "https://198.51.100.1"
# Each with its port, and the start of its paths in the catalog.
SERVICES = {
    "identity": (5000, "/v3"),
    "compute": (8774, "/v2.1"),
    "network": (9696, ""),
    "image": (9292, ""),
    "volumev3": (8776, "/v3/$(project_id)s"),
    "placement": (8778, ""),
}


class Login:
    """Each user has a project and a password of their own name."""

    def __init__(self, name: str) -> None:
        self.token = ""
        named = {"name": name, "domain": {"id": "default"}}
        identity = {"methods": ["password"], "password": {"user": named | {"password": name}}}
        answer = self.call(
            "POST", "identity", "/v3/auth/tokens", {"auth": {"identity": identity, "scope": {"project": named}}}
        )
        self.user, self.project = answer["token"]["user"]["id"], answer["token"]["project"]["id"]

    def call(self, method: str, service: str, path: str, body: object = None) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", SERVICES[service][0])
        kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        data = body if isinstance(body, bytes) or body is None else json.dumps(body)
        connection.request(
            method, path, data, {"Content-Type": kind} | ({"X-Auth-Token": self.token} if self.token else {})
        )
        reply = connection.getresponse()
        text = reply.read()
        connection.close()
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path}: {reply.status} {text!r}")
        self.token = self.token or reply.headers["X-Subject-Token"]
        return json.loads(text or "null")

    def add(self, service: str, folder: str, kind: str, /, **fields: object) -> str:
        return str(self.call("POST", service, f"{folder}/{kind}s", {kind: fields})[kind]["id"])


def add_catalog(admin: Login) -> None:
    for kind, (port, path) in SERVICES.items():
        places = {"public": PUBLIC}
        if kind == "identity":
            service = admin.call("GET", "identity", "/v3/services")["services"][0]["id"]
        else:
            service = admin.add("identity", "/v3", "service", type=kind, name=kind)
            places["internal"] = "http://127.0.0.1"
        for interface, host in places.items():
            url = f"{host}:{port}{path}"
            admin.add(
                "identity", "/v3", "endpoint", service_id=service, interface=interface, region_id="RegionOne", url=url
            )
    roles = {role["name"]: role["id"] for role in admin.call("GET", "identity", "/v3/roles")["roles"]}
    for name, role in (("lab", "member"), ("guest", "reader")):
        project = admin.add("identity", "/v3", "project", name=name, domain_id="default")
        user = admin.add("identity", "/v3", "user", name=name, password=name, domain_id="default")
        admin.call("PUT", "identity", f"/v3/projects/{project}/users/{user}/roles/{roles[role]}")


def add_offers(admin: Login) -> None:
    sizes = {"m1.small": (1, 2048, 20), "m1.medium": (2, 8192, 20), "m1.large": (4, 8192, 40), "v1.small": (2, 2048, 0)}
    for name, (vcpus, memory, disk) in (sizes | {"g1.large": (4, 16384, 40)}).items():
        flavor = admin.add("compute", "/v2.1", "flavor", name=name, vcpus=vcpus, ram=memory, disk=disk)
    admin.call("POST", "compute", f"/v2.1/flavors/{flavor}/os-extra_specs", {"extra_specs": {"resources:VGPU": "2"}})
    for name in ("Rocky-9", "debian-13-genericcloud-amd64", "Ubuntu-24.04-Noble-x64"):
        described = {"name": name, "visibility": "public", "disk_format": "raw", "container_format": "bare"}
        image = admin.call("POST", "image", "/v2/images", described)["id"]
        admin.call("PUT", "image", f"/v2/images/{image}/file", bytes(1 << 16))
    network = admin.add("network", "/v2.0", "network", name="public", **{"router:external": True})
    pool = [{"start": "203.0.113.10", "end": "203.0.113.19"}]
    admin.add(
        "network",
        "/v2.0",
        "subnet",
        network_id=network,
        cidr="203.0.113.0/24",
        ip_version=4,
        enable_dhcp=False,
        allocation_pools=pool,
    )


if __name__ == "__main__":
    {"catalog": add_catalog, "offers": add_offers}[sys.argv[1]](Login("admin"))
