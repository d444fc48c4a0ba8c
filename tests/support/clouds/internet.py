"""What a stand-in's machines can reach: a few sites, in the network that has their gateway."""

import os
import socket
import ssl
import subprocess
import sys
import threading
from dataclasses import dataclass
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ADDRESS = "198.51.100.1"
SEND_SOCKET = (
    "import socket, sys; made = socket.socket(); socket.send_fds(socket.socket(fileno=0), [b'.'], [made.fileno()])"
)


@dataclass
class Site:
    port: int  # It speaks TLS, but on port 80.
    handler: type[BaseHTTPRequestHandler]
    hosts: tuple[str, ...] = ()
    address: str = ADDRESS


def socket_in(enter: list[str]) -> socket.socket:
    """A socket stays in the network in which it was made."""
    here, there = socket.socketpair()
    with here, there:
        subprocess.run([*enter, sys.executable, "-c", SEND_SOCKET], stdin=there, check=True)
        return socket.socket(fileno=socket.recv_fds(here, 1, 1)[1][0])


def answer_every_name() -> None:
    """A name server. Each name has one IPv4 address, and no other record."""
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 53))
        while True:
            query, peer = server.recvfrom(512)
            question = query[12 : query.index(0, 12) + 5]
            wants_address = question.endswith(b"\0\1\0\1")
            record = b"\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4" + socket.inet_aton(ADDRESS) if wants_address else b""
            counts = bytes([0, 1, 0, wants_address, 0, 0, 0, 0])
            server.sendto(query[:2] + b"\x81\x80" + counts + question + record, peer)


class Internet:
    def __init__(self, folder: Path, sites: list[Site], has_private_ca: bool = False) -> None:
        self.folder = folder
        self.sites = sites
        self.has_private_ca = has_private_ca
        self.hosts = [host for site in sites for host in site.hosts]
        self.joined: set[tuple[str, ...]] = set()

    @cached_property
    def tls(self) -> ssl.SSLContext:
        """It writes ca.pem too."""
        self.folder.mkdir(parents=True, exist_ok=True)
        names = ",".join([f"IP:{ADDRESS}", *(f"DNS:{host}" for host in self.hosts)])
        request = [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-days",
            "2",
        ]
        for options in (
            "-subj /CN=stand-in-ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
            f"-subj /CN=stand-in -keyout api.key -out api.pem -CA ca.pem -CAkey ca.key -addext subjectAltName={names}"
            " -addext basicConstraints=CA:FALSE",
        ):
            subprocess.run([*request, *options.split()], cwd=self.folder, check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / "api.pem", self.folder / "api.key")
        return context

    def join(self, enter: list[str]) -> None:
        """`enter` runs a command in the network that is to have the sites."""
        if tuple(enter) in self.joined:
            return
        self.joined.add(tuple(enter))
        for site in self.sites:
            subprocess.run([*enter, "ip", "address", "replace", f"{site.address}/32", "dev", "lo"], check=True)
            server = ThreadingHTTPServer((site.address, site.port), site.handler, bind_and_activate=False)
            server.socket.close()
            server.socket = socket_in(enter)
            server.socket.bind((site.address, site.port))
            server.socket.listen(64)
            if site.port != 80:
                server.socket = self.tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
            threading.Thread(target=server.serve_forever, daemon=True).start()

    def take_over(self) -> None:
        """So a program under test keeps the URLs that it has in earnest."""
        if "HPCDECK_TEST_ISOLATED" not in os.environ:
            raise RuntimeError("This mounts over /etc, and is only for the namespaces of isolated.sh.")
        self.join([])
        threading.Thread(target=answer_every_name, daemon=True).start()
        (self.folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")
        (self.folder / "certs").mkdir()
        (self.folder / "certs/ca-certificates.crt").write_bytes((self.folder / "ca.pem").read_bytes())
        subprocess.run(["openssl", "rehash", self.folder / "certs"], check=True)
        for own, usual in (("resolv.conf", "/etc/resolv.conf"), ("certs", "/etc/ssl/certs")):
            subprocess.run(["mount", "--bind", self.folder / own, usual], check=True)

    def add_to(self, user_data: str, more: str = "") -> str:
        """cloud-init runs the script after the user data's commands, which write /etc/hosts."""
        text = f"#!/bin/sh\n{more}\n"
        if not self.has_private_ca:
            text += f"echo '{ADDRESS} {' '.join(self.hosts)}' >>/etc/hosts\n"
            text += f"echo '{(self.folder / 'ca.pem').read_text()}' >>/etc/ssl/certs/ca-certificates.crt\n"
        script = MIMEText(text, "x-shellscript")
        script.add_header("Content-Disposition", "attachment", filename="zz-internet")
        return MIMEMultipart(_subparts=[MIMEText(user_data, "cloud-config"), script]).as_string()
