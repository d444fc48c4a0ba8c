"""Debian's OpenStack, behind TLS with a private CA: `server.py PORT`. front.py says how it is steered. It also takes:
  call   {user, method, service, path, body}: a call as that user, in whose path PROJECT and USER are those of lab
The services start when it is told what runs their machines.
"""

import base64
import gzip
import http.client
import os
import re
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

from inside.seed import SERVICES, Login

from front import Front, Reply, Request, handler_for
from internet import Internet, Site
from machines import Order

login_of = cache(Login)
NETWORK_KINDS = {
    "floating_ip": "floatingips",
    "port": "ports",
    "router": "routers",
    "subnet": "subnets",
    "network": "networks",
    "security_group": "security-groups",
}


def has_storage() -> bool:
    """Cinder's scheduler hears of it some time after both have started."""
    admin = login_of("admin")
    return bool(admin.call("GET", "volumev3", f"/v3/{admin.project}/scheduler-stats/get_pools")["pools"])


def for_debian(user_data: str) -> str:
    """Magic Castle's commands need Red Hat's packages and the internet. Its users, keys and files stay."""
    name = re.search(r'^fqdn: "([^.]+)', user_data, re.MULTILINE)
    if name is None:
        return user_data
    kept = re.sub(r"^(runcmd|power_state|mounts):.*?(?=^[a-z])", "", user_data, flags=re.MULTILINE | re.DOTALL)
    start = "mkdir -p /etc/hpc; echo ssh >/etc/hpc/services; service ssh start; touch /etc/hpc/ready"
    return re.sub(r" +selinux_user: .*\n", "", kept) + f"\nhostname: {name[1]}\nruncmd:\n  - {start}\n"


class OpenStack(Front):
    def __init__(self) -> None:
        super().__init__({})
        self.orders: dict[str, Order] = {}
        self.running: set[str] = set()

    def internet(self, folder: Path) -> Internet:
        # Magic Castle asks a web site for its own address.
        own_address = Site(80, handler_for(lambda _: Reply(200, b"192.0.2.7\n")))
        sites = [own_address, *(self.site(port) for port, _ in SERVICES.values())]
        internet = Internet(folder, sites, has_private_ca=True)
        internet.join([])
        copy = folder.with_name("openstack")
        script = Path(__file__).with_name("image.sh")
        command = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "bash", str(script), "run", str(copy)]
        services = subprocess.Popen(command, env=os.environ | {"STAND_IN_PORT": sys.argv[1]})
        while not (copy / "disk/srv/cloud/ready").exists() or not has_storage():
            if services.poll() is not None:
                raise RuntimeError("OpenStack did not start.")
            time.sleep(0.5)
        return internet

    def failure(self, request: Request, status: int) -> Reply:
        return Reply.of_json({"error": {"message": http.client.responses[status]}}, status)

    def serve(self, request: Request) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", int(request.headers["Host"].rpartition(":")[2]))
        headers = dict(request.headers) | {"X-Forwarded-Proto": "https"}
        connection.request(request.method, request.path, request.body or None, headers)
        answer = connection.getresponse()
        reply = Reply(answer.status, answer.read(), dict(answer.headers))
        connection.close()
        last = request.path.rpartition("/")[2]
        is_deleted = request.method == "DELETE" and reply.status < 300
        # Nova deletes a shelved instance without its hypervisor.
        if is_deleted and last in self.orders and last not in self.running:
            self.hypervisor.submit(self.operate, {"event": "delete", "id": last})
        elif is_deleted and "/volumes/" in request.path and not self.orders:
            self.hypervisor.submit(self.machines.end)
        return reply

    def create(self, given: dict[str, Any]) -> Order:
        floating = login_of("lab").call("GET", "network", f"/v2.0/floatingips?port_id={given['port']}")["floatingips"]
        order = Order(
            **{name: given[name] for name in ("id", "vcpus", "memory_mb", "address", "cidr")},
            user_data=for_debian(gzip.decompress(base64.b64decode(given["user_data"])).decode()),
            public_address=floating[0]["floating_ip_address"] if floating else None,
            vendor_data=self.settings["vendor_data"],
        )
        for volume, size in given["volumes"].items():
            self.machines.attach(order, volume, size)
        self.machines.create(order)
        return order

    def operate(self, given: dict[str, Any]) -> None:
        event, order = given["event"], self.orders.get(given["id"])
        if order is None:
            if event == "spawn":
                self.orders[given["id"]] = self.create(given)
                self.running.add(given["id"])
        elif event == "grow":
            self.machines.attach(order, *given["volumes"].popitem())
        elif event in ("spawn", "power_on"):
            self.machines.power_on(order)
            self.running.add(order.id)
        else:
            self.running.discard(order.id)
            if event == "delete":
                self.machines.delete(self.orders.pop(order.id))
            else:
                self.machines.power_off(order)

    def steer_other_node(self, existing: str | None) -> list[str]:
        lab = login_of("lab")
        if existing:
            return [lab.call("DELETE", "compute", f"/v2.1/servers/{existing}")]
        flavor = lab.call("GET", "compute", "/v2.1/flavors")["flavors"][0]["id"]
        image = lab.call("GET", "image", "/v2/images?name=Rocky-9")["images"][0]["id"]
        network = lab.call("GET", "network", "/v2.0/networks?router:external=false")["networks"][0]["id"]
        return [
            lab.add(
                "compute",
                "/v2.1",
                "server",
                name="other",
                flavorRef=flavor,
                imageRef=image,
                networks=[{"uuid": network}],
            )
        ]

    def steer(self, what: str, given: Any) -> object:
        if what == "hypervisor":
            return self.hypervisor.submit(self.operate, given).result()
        if what == "other-node":
            return self.steer_other_node(given.get("id"))
        if what == "call":
            path = given["path"].replace("PROJECT", login_of("lab").project).replace("USER", login_of("lab").user)
            return [login_of(given["user"]).call(given["method"], given["service"], path, given.get("body"))]
        if what == "resources":
            # A token lasts an hour.
            login_of.cache_clear()
        return super().steer(what, given)

    def report(self) -> list[dict[str, Any]]:
        lab = login_of("lab")
        servers: list[Any] = []
        while page := lab.call(
            "GET", "compute", "/v2.1/servers/detail" + (f"?marker={servers[-1]['id']}" if servers else "")
        )["servers"]:
            servers += page
        volumes = lab.call("GET", "volumev3", f"/v3/{lab.project}/volumes/detail")["volumes"]
        made = {
            "instance": servers,
            "volume": [one for one in volumes if one["bootable"] != "true"],
            "disk": [one for one in volumes if one["bootable"] == "true"],
            "image": lab.call("GET", "image", f"/v2/images?owner={lab.project}")["images"],
            "credential": lab.call("GET", "identity", f"/v3/users/{lab.user}/application_credentials")[
                "application_credentials"
            ],
        }
        for kind, path in NETWORK_KINDS.items():
            made[kind] = lab.call("GET", "network", f"/v2.0/{path}?project_id={lab.project}")[path.replace("-", "_")]
        return [
            {"kind": kind, "id": one["id"], "name": one.get("name", one.get("description"))}
            | {"billed": kind in ("instance", "volume", "floating_ip") and not one["status"].startswith("SHELVED")}
            for kind, items in made.items()
            for one in items
            if one.get("name") != "default"
        ]


if __name__ == "__main__":
    OpenStack().run(int(sys.argv[1]))
