"""Switches instances through OVH's API. One that is off is shelved, as a stopped one is billed in full."""

import http.client
import json
import threading
import urllib.error
import urllib.parse
import urllib.request
from datetime import datetime
from pathlib import Path
from typing import Any

from config import Node
from machines import CloudError, Machine, NoRoom, Power, Refused

# The API, and where its tokens come from.
HOSTS = {
    "eu": ("eu.api.ovh.com", "www.ovh.com"),
    "ca": ("ca.api.ovh.com", "ca.ovh.com"),
    "us": ("api.us.ovhcloud.com", "us.ovhcloud.com"),
}
POWERS = {
    "ACTIVE": Power.ON,
    "SHUTOFF": Power.HALTED,
    "STOPPED": Power.HALTED,
    "PAUSED": Power.HALTED,
    "SUSPENDED": Power.HALTED,
    "SHELVED": Power.OFF,
    "SHELVED_OFFLOADED": Power.OFF,
    "ERROR": Power.FAILED,
}


def transfer(request: urllib.request.Request) -> tuple[int, Any]:
    try:
        try:
            with urllib.request.urlopen(request, timeout=30) as reply:
                return reply.status, json.loads(reply.read() or b"null")
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read(300).decode(errors="replace")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise CloudError(f"OVH does not answer: {error}") from error


class Switch:
    def __init__(self, credential: Path) -> None:
        self.credential = credential
        self.tokens: dict[str, str] = {}
        self.lock = threading.Lock()

    def token_for(self, client: dict[str, str]) -> str:
        with self.lock:
            if client["client_id"] not in self.tokens:
                form = {"grant_type": "client_credentials", "scope": "all"}
                form |= {key: client[key] for key in ("client_id", "client_secret")}
                url = f"https://{HOSTS[client['plate']][1]}/auth/oauth2/token"
                status, answer = transfer(urllib.request.Request(url, urllib.parse.urlencode(form).encode()))
                if status != 200:
                    raise CloudError(f"OVH gives no token for the head's credential ({status}): {answer}")
                self.tokens = {client["client_id"]: answer["access_token"]}
            return self.tokens[client["client_id"]]

    def call(self, method: str, path: str) -> tuple[int, Any]:
        """The second try is for a token that has run out, or a credential that was just renewed."""
        for _ in range(2):
            client = json.loads(self.credential.read_text())
            url = f"https://{HOSTS[client['plate']][0]}/1.0/cloud/project/{client['project']}/{path}"
            headers = {"Authorization": "Bearer " + self.token_for(client)}
            status, answer = transfer(urllib.request.Request(url, headers=headers, method=method))
            if status not in (401, 403):
                break
            with self.lock:
                self.tokens = {}
        return status, answer

    def order(self, node: Node, action: str) -> bool:
        status, answer = self.call("POST", f"instance/{node.id}/{action}")
        if status in (200, 409):
            return status == 200
        if "quota" in answer.lower():
            raise NoRoom("quota")
        kind = CloudError if status == 429 or status >= 500 else Refused
        raise kind(f"OVH does not {action} {node.name} ({status}): {answer}")

    def machines(self, nodes: list[Node]) -> dict[str, Machine]:
        status, answer = self.call("GET", "instance")
        if status != 200:
            raise CloudError(f"OVH does not list the instances ({status}): {answer}")
        names = {node.id: node.name for node in nodes}
        found = {}
        for instance in answer:
            if instance["id"] in names:
                power = POWERS.get(instance["status"], Power.CHANGING)
                created = datetime.fromisoformat(instance["created"]).timestamp()
                found[names[instance["id"]]] = Machine(power, instance["status"], power != Power.OFF, created)
        return found

    def switch_on(self, node: Node) -> bool:
        return self.order(node, "unshelve")

    def switch_off(self, node: Node) -> None:
        self.order(node, "shelve")

    def console(self, _node: Node) -> str:
        return "Its console is in OVH's control panel."
