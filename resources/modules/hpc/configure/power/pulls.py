"""Answers the pull.py of nodes that boot. Each side has pinned the other's certificate."""

import base64
import hashlib
import json
import logging
import socket
import socketserver
import ssl
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from config import ASLEEP, PRIVATE, Config, Node
from locks import between_renewals

PORT = 822
KEYS = Path("/etc/hpc/pull")
# OpenSSL's X509_V_FLAG_NO_CHECK_TIME.
ANY_TIME = 0x200000


@dataclass(frozen=True)
class Pull:
    """How far a node has got."""

    time: float
    sent: str = ""  # "access", "update" or "nothing".
    failure: str = ""


def offer(kind: str, files: dict[str, bytes]) -> dict[str, object]:
    encoded = {name: base64.b64encode(content).decode() for name, content in sorted(files.items())}
    return {"kind": kind, "files": encoded, "digest": hashlib.sha256(json.dumps(encoded).encode()).hexdigest()}


def next_offer(node: Node, digests: dict[str, str]) -> dict[str, object]:
    with between_renewals(waits=True):
        files = {file.name: file.read_bytes() for file in (PRIVATE / "access").iterdir()}
        access = offer("access", files | {"munge.key": Path("/etc/munge/munge.key").read_bytes()})
        if digests["access"] != access["digest"]:
            return access
        # From now on a renewal reaches it as it does any other node.
        (ASLEEP / node.name).unlink(missing_ok=True)
        Path("/etc/hpc/behind", node.name).unlink(missing_ok=True)
    update = offer("update", {"update.sh": (PRIVATE / "updates" / node.group).read_bytes()})
    return update if digests["update"] != update["digest"] else {"kind": "nothing"}


class PullServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, config: Config) -> None:
        super().__init__(("", PORT), socketserver.BaseRequestHandler)
        self.nodes = {node.address: node for node in config.nodes}
        self.pulls: dict[str, Pull] = {}
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.verify_mode = ssl.CERT_REQUIRED
        self.context.verify_flags |= ANY_TIME
        self.context.load_cert_chain(KEYS / "own.pem")
        self.context.load_verify_locations(KEYS / "peer.pem")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, request: socket.socket, client_address: tuple[str, int]) -> None:  # type: ignore[override]
        node = self.nodes.get(client_address[0])
        if node is None:
            return
        request.settimeout(30)
        try:
            with self.context.wrap_socket(request, server_side=True) as link:
                asked = json.loads(link.makefile().readline(1 << 20))
                answer = {} if "failure" in asked else next_offer(node, asked)
                self.pulls[node.name] = Pull(time.time(), str(answer.get("kind", "")), asked.get("failure", ""))
                link.sendall(json.dumps(answer).encode() + b"\n")
        except (OSError, ValueError) as error:
            logging.warning("A pull of %s has failed: %s", node.name, error)
