"""Leads OVH's host names, on a machine of the stand-in, to the stand-in: over TLS, at the network's gateway."""

import subprocess
import sys
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from pathlib import Path

HOSTS = ("eu.api.ovh.com", "www.ovh.com")


class Internet:
    def __init__(self, folder: Path, gateway: str, enter: list[str]):
        """`enter` runs a command in the network that has the gateway's address."""
        folder.mkdir(parents=True, exist_ok=True)
        names = ",".join(f"DNS:{host}" for host in HOSTS)
        request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "2", "-subj", "/CN=stand-in"]
        request += ["-addext", f"subjectAltName={names}", "-addext", "keyUsage=digitalSignature,keyCertSign"]
        subprocess.run([*request, "-keyout", "api.key", "-out", "api.pem"], cwd=folder, check=True, capture_output=True)
        self.script = (
            f"#!/bin/sh\necho '{gateway} {' '.join(HOSTS)}' >>/etc/hosts\n"
            f"echo '{(folder / 'api.pem').read_text()}' >>/etc/ssl/certs/ca-certificates.crt\n"
        )
        listener = f"OPENSSL-LISTEN:443,bind={gateway},fork,reuseaddr,backlog=64,cert=api.pem,key=api.key,verify=0"
        outside = ["socat", "UNIX-LISTEN:api.socket,fork,unlink-early,backlog=64", f"TCP:127.0.0.1:{sys.argv[1]}"]
        self.relays = [
            subprocess.Popen(outside, cwd=folder),
            subprocess.Popen([*enter, "socat", listener, "UNIX-CONNECT:api.socket"], cwd=folder),
        ]

    def add_to(self, user_data: str) -> str:
        """cloud-init runs the script after the user data's commands, which write /etc/hosts."""
        script = MIMEText(self.script, "x-shellscript")
        script.add_header("Content-Disposition", "attachment", filename="zz-internet")
        return MIMEMultipart(_subparts=[MIMEText(user_data, "cloud-config"), script]).as_string()

    def end(self) -> None:
        for relay in self.relays:
            relay.kill()
            relay.wait()
