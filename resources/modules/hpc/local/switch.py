"""Switches the nodes of a local cluster, through the socket of launcher/switch.sh."""

import socket
from pathlib import Path

from config import Node
from machines import CloudError, Machine, NoRoom, Power

SOCKET = "/home/.hpc/switch/socket"


class Switch:
    """It needs no credential, as only root can reach the socket."""

    def __init__(self, _credential: Path) -> None: ...

    @staticmethod
    def request(line: str) -> list[str]:
        try:
            with socket.socket(socket.AF_UNIX) as launcher:
                launcher.settimeout(60)
                launcher.connect(SOCKET)
                launcher.sendall(line.encode() + b"\n")
                lines = launcher.makefile(errors="replace").read().splitlines()
        except OSError as error:
            raise CloudError(f"The launcher does not answer: {error}") from error
        if lines[-1:] != ["ok"]:
            raise CloudError(" ".join(["The launcher has failed.", *lines]))
        return lines[:-1]

    def machines(self, nodes: list[Node]) -> dict[str, Machine]:
        ids = {node.name: node.id for node in nodes}
        found = {}
        for line in self.request("status"):
            name, state, since, node_id = line.split(" ")
            # The head has no id here, and nor has a node of an older launcher.
            if name in ids and node_id in ("", ids[name]):
                found[name] = Machine(Power(state), state, is_billed=state == "on", since=float(since or 0))
        return found

    def switch_on(self, node: Node) -> bool:
        if self.request(f"on {node.name}") == ["full"]:
            raise NoRoom("capacity")
        return True

    def switch_off(self, node: Node) -> None:
        self.request(f"off {node.name}")

    def console(self, node: Node) -> str:
        return "\n".join(self.request(f"log {node.name}"))
