"""Switches instances through Nova's API. One that is off is shelved, as a stopped one holds its host."""

import http.client
import json
import ssl
import threading
import urllib.error
import urllib.request
from datetime import datetime
from pathlib import Path
from typing import Any

from config import Node
from machines import CloudError, Machine, NoRoom, Power, Refused

POWERS = {
    "ACTIVE": Power.ON,
    "SHUTOFF": Power.HALTED,
    "PAUSED": Power.HALTED,
    "SUSPENDED": Power.HALTED,
    "SHELVED": Power.OFF,
    "SHELVED_OFFLOADED": Power.OFF,
    "ERROR": Power.FAILED,
}


def transfer(login: dict[str, str], url: str, body: object, token: str = "") -> tuple[int, Any, str]:
    """Returns the status, the answer, and the token that came with it."""
    trust = ssl.create_default_context()
    if login["certificate"]:
        trust.load_verify_locations(cadata=login["certificate"])
        # A site's own CA often lacks extensions that only Python insists on.
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
    headers = {"Content-Type": "application/json"} | ({"X-Auth-Token": token} if token else {})
    request = urllib.request.Request(url, json.dumps(body).encode() if body else None, headers)
    try:
        try:
            with urllib.request.urlopen(request, timeout=30, context=trust) as reply:
                return reply.status, json.loads(reply.read() or b"null"), reply.headers.get("X-Subject-Token", "")
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read(300).decode(errors="replace"), ""
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise CloudError(f"OpenStack does not answer: {error}") from error


class Switch:
    def __init__(self, credential: Path) -> None:
        self.credential = credential
        self.tokens: dict[str, str] = {}
        self.lock = threading.Lock()

    def token_for(self, login: dict[str, str]) -> str:
        with self.lock:
            if login["id"] not in self.tokens:
                proof = {"id": login["id"], "secret": login["secret"]}
                identity = {"methods": ["application_credential"], "application_credential": proof}
                url = login["identity"].rstrip("/").removesuffix("/v3") + "/v3/auth/tokens?nocatalog"
                status, answer, token = transfer(login, url, {"auth": {"identity": identity}})
                if not token:
                    raise CloudError(f"OpenStack gives no token for the head's credential ({status}): {answer}")
                self.tokens = {login["id"]: token}
            return self.tokens[login["id"]]

    def call(self, path: str, body: object = None) -> tuple[int, Any]:
        """The second try is for a token that has run out, or a credential that was just renewed."""
        for _ in range(2):
            login = json.loads(self.credential.read_text())
            status, answer, _token = transfer(
                login, f"{login['compute'].rstrip('/')}/{path}", body, self.token_for(login)
            )
            if status != 401:
                break
            with self.lock:
                self.tokens = {}
        return status, answer

    def order(self, node: Node, action: str) -> bool:
        status, answer = self.call(f"servers/{node.id}/action", {action: None})
        if status in (202, 409):
            return status == 202
        if "quota" in answer.lower():
            raise NoRoom("quota")
        kind = CloudError if status in (401, 429) or status >= 500 else Refused
        raise kind(f"OpenStack does not {action} {node.name} ({status}): {answer}")

    def servers(self) -> list[Any]:
        found: list[Any] = []
        while True:
            status, page = self.call("servers/detail" + (f"?marker={found[-1]['id']}" if found else ""))
            if status != 200:
                raise CloudError(f"OpenStack does not list the instances ({status}): {page}")
            found += page["servers"]
            if not page.get("servers_links"):
                return found

    def machines(self, nodes: list[Node]) -> dict[str, Machine]:
        names = {node.id: node.name for node in nodes}
        found = {}
        for server in self.servers():
            if server["id"] in names:
                task = server.get("OS-EXT-STS:task_state")
                power = Power.CHANGING if task else POWERS.get(server["status"], Power.CHANGING)
                is_billed = POWERS.get(server["status"]) != Power.OFF
                created = datetime.fromisoformat(server["created"]).timestamp()
                found[names[server["id"]]] = Machine(power, task or server["status"], is_billed, created)
        return found

    def switch_on(self, node: Node) -> bool:
        return self.order(node, "unshelve")

    def switch_off(self, node: Node) -> None:
        self.order(node, "shelve")

    def console(self, node: Node) -> str:
        status, answer = self.call(f"servers/{node.id}/action", {"os-getConsoleOutput": {"length": 200}})
        return str(answer["output"]) if status == 200 else f"OpenStack does not show its console ({status}): {answer}"
