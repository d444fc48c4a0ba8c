"""What stands before an emulator or a real cloud's services: it notes each call, and injects faults.

Tests steer it with a POST to /stand-in/WHAT on loopback:
  resources   all that exists: its kind, id and name, and whether it is billed
  calls       each call so far
  faults      a list of {call, status, times, done, stall}; see Fault
  release     lets the stalled calls fail
  settings    changes some of the cloud's settings
  machines    {kind, folder}: what runs the instances from now on; see machines.py
  take-over   makes every host name lead to the stand-in's sites, and their CA the only one that is trusted
  end         ends all machines
  other-node  makes a node of another cluster, and returns its id; with {id}, it deletes that
"""

import json
import re
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import machines
from internet import Internet, Site


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    peer: str


@dataclass
class Reply:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def of_json(value: object, status: int = 200) -> "Reply":
        return Reply(status, json.dumps(value).encode(), {"Content-Type": "application/json"})


@dataclass
class Fault:
    call: str  # A pattern.
    status: int = 500
    times: int = 1
    done: bool = False  # The call takes effect, and only its answer is lost.
    stall: bool = False  # No answer comes until it is released, or the faults are set again.


def handler_for(answer: Callable[[Request], Reply]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        # A busy Go client may drop the connection between an answer's head and its body, and ask again.
        wbufsize = 1 << 16

        def read_body(self) -> bytes:
            if self.headers["Transfer-Encoding"] != "chunked":
                return self.rfile.read(int(self.headers["Content-Length"] or 0))
            body = b""
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
            return body

        def respond(self) -> None:
            reply = answer(Request(self.command, self.path, self.headers, self.read_body(), self.client_address[0]))
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                if name.lower() not in ("content-length", "transfer-encoding", "connection", "date", "server"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(reply.body)))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else reply.body)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    return Handler


class Front:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings | {"vendor_data": ""}  # A script that machines run before their user data's commands.
        self.changed = threading.Condition()
        self.faults: list[Fault] = []
        self.calls: list[str] = []
        self.machines = machines.Records(Path(), Internet(Path(), []))
        # One thing at a time happens to machines.
        self.hypervisor = ThreadPoolExecutor(max_workers=1)

    def name_of(self, request: Request) -> str:
        return f"{request.method} {request.path.partition('?')[0]}"

    def serve(self, request: Request) -> Reply:
        raise NotImplementedError

    def failure(self, request: Request, status: int) -> Reply:
        raise NotImplementedError

    def report(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def internet(self, folder: Path) -> Internet:
        raise NotImplementedError

    def site(self, port: int, *hosts: str) -> Site:
        return Site(port, handler_for(self.answer), hosts)

    def steer(self, what: str, given: Any) -> object:
        if what == "settings":
            self.settings |= given
        elif what == "machines":
            folder = Path(given["folder"])
            self.machines = machines.KINDS[given["kind"]](folder, self.internet(folder.with_name("internet")))
        elif what == "take-over":
            self.machines.internet.take_over()
        elif what == "end":
            self.hypervisor.submit(self.machines.end).result()
        elif what in ("faults", "release"):
            with self.changed:
                self.faults = [Fault(**fault) for fault in given] if what == "faults" else self.faults
                self.changed.notify_all()
        elif what not in ("calls", "resources"):
            raise KeyError(what)
        return self.report() if what == "resources" else self.calls if what == "calls" else []

    def answer(self, request: Request) -> Reply:
        if request.path.startswith("/stand-in/"):
            return Reply.of_json(self.steer(request.path.removeprefix("/stand-in/"), json.loads(request.body)))
        call = self.name_of(request)
        with self.changed:
            fault = next((one for one in self.faults if one.times > 0 and re.search(one.call, call)), None)
            if fault:
                fault.times -= 1
        reply = self.serve(request) if fault is None or fault.done else None
        with self.changed:
            self.calls.append(call)
            if fault and fault.stall:
                self.changed.wait()
        return reply if reply and not fault else self.failure(request, fault.status if fault else 500)

    def run(self, port: int) -> None:
        ThreadingHTTPServer.request_queue_size = 64
        ThreadingHTTPServer(("127.0.0.1", port), handler_for(self.answer)).serve_forever()
