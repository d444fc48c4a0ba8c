"""Brings an elastic node up to date from the head: keys and users first, then settings and software.

pull.py boot   waits for the head, starts slurmd afterwards, and tells the head where it fails
pull.py now    is for a node that is running, and gives up after a minute
"""

import binascii
import fcntl
import json
import os
import socket
import ssl
import subprocess
import sys
import time
from typing import Any, NoReturn

OWN = "/etc/hpc/pull"
WORK = "/run/hpc-pull"
ADMIN_KEYS = "/run/hpc-admin-keys"
CAUGHT_UP = "/run/hpc-caught-up"
PORT = 822
# OpenSSL's X509_V_FLAG_NO_CHECK_TIME. The certificate is pinned, and the clock may not be set yet.
ANY_TIME = 0x200000


def read(path: str) -> str:
    try:
        with open(path) as file:
            return file.read()
    except FileNotFoundError:
        return ""


def write(path: str, content: bytes, mode: int = 0o600) -> None:
    with open(path + ".new", "wb") as file:
        os.fchmod(file.fileno(), mode)
        file.write(content)
    os.replace(path + ".new", path)


def setting(name: str) -> str:
    return dict(line.split("=", 1) for line in read("/etc/hpc/settings").splitlines())[name]


def ask_once(request: dict[str, str]) -> Any:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_flags |= ANY_TIME
    context.load_cert_chain(f"{OWN}/own.pem")
    context.load_verify_locations(f"{OWN}/peer.pem")
    with context.wrap_socket(socket.create_connection((setting("HEAD_ADDRESS"), PORT), timeout=10)) as head:
        # The head answers only once a renewal that is under way has ended.
        head.settimeout(300)
        head.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(head.makefile().readline())


def ask(request: dict[str, str], patience: float) -> Any:
    deadline = time.monotonic() + patience
    while True:
        try:
            return ask_once(request)
        except (OSError, ValueError) as error:
            if time.monotonic() > deadline:
                sys.exit(f"hpc-log: {socket.gethostname()} gets no answer from hpc-power on the head: {error}")
            time.sleep(1)


def run(*command: str) -> None:
    subprocess.run(
        command, cwd=WORK, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True
    )


def take(answer: Any) -> None:
    os.makedirs(WORK, mode=0o700, exist_ok=True)
    try:
        for name, content in answer["files"].items():
            write(f"{WORK}/{name}", binascii.a2b_base64(content))
        if answer["kind"] == "access":
            run("bash", "node.sh", "--with-munge")
            write(f"{OWN}/admin_keys", read(f"{WORK}/admin_keys").encode())
        else:
            run("sh", "update.sh")
    finally:
        for name in os.listdir(WORK):
            os.remove(f"{WORK}/{name}")
    # A machine may lose its power at any time, and the digest must not get to its disk before the rest.
    if setting("VIRTUAL_MACHINES") == "true":
        subprocess.run(["sync", "--file-system", OWN], check=True)
    write(f"{OWN}/{answer['kind']}.digest", answer["digest"].encode())


def catch_up(patience: float) -> None:
    while True:
        answer = ask({kind: read(f"{OWN}/{kind}.digest") for kind in ("access", "update")}, patience)
        if answer["kind"] != "access" and not os.path.exists(ADMIN_KEYS):
            write(ADMIN_KEYS, read(f"{OWN}/admin_keys").encode(), 0o644)
        if answer["kind"] == "nothing":
            return
        take(answer)


def give_up(output: str, is_boot: bool) -> NoReturn:
    if is_boot:
        ask({"failure": output[-20_000:]}, 60)
    sys.exit(output)


def main(is_boot: bool) -> None:
    with open("/run/hpc-pull.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            catch_up(float("inf") if is_boot else 60)
        except subprocess.CalledProcessError as error:
            give_up((error.output or b"").decode(errors="replace") or str(error), is_boot)
        if not os.path.exists(CAUGHT_UP):
            write(CAUGHT_UP, b"", 0o644)
            subprocess.run(["setsid", "--wait", "service", "slurmd", "start"], stdin=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    main(sys.argv[1] == "boot")
