"""A stand-in for OVH's API on loopback: `server.py PORT`.

Tests steer it under /stand-in, with no signature:
  GET  /stand-in/resources   all that exists, each with whether it is billed
  GET  /stand-in/calls       each call so far, as "METHOD PATH"
  POST /stand-in/settings    changes the project's settings, the clock's offset or the key's rights
  POST /stand-in/faults      a list of {call, status, times, done, stall}; see Fault in front.py
  POST /stand-in/release     lets the stalled calls fail
  POST /stand-in/add         {kind, name, region, ...}, as if ordered in OVH's console
  POST /stand-in/remove      {id}, as if deleted there
  POST /stand-in/status      {id, status}: what becomes of an instance, such as ERROR when its host fails
  POST /stand-in/crash       {id}: its machine ends, and the instance is SHUTOFF
  POST /stand-in/machines    {kind, folder}: what runs the instances from now on; see machines.py
  POST /stand-in/boot        {name, flavor, address, cidr, user_data, public_address, volume}: an instance, without the API
  POST /stand-in/end         ends all machines
"""

import hashlib
import json
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import iam
import machines
import offers
import routes
from front import Fault
from internet import Internet, Site
from project import Project, Refusal

APPLICATION_KEY = "stand-in-application-key"
APPLICATION_SECRET = "stand-in-application-secret"
CONSUMER_KEY = "stand-in-consumer-key"
MOST_SKEW = 180


class Cloud:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.project = Project()
        self.project.settings |= {
            "clock_offset": 0,
            "expired": False,
            "rules": [{"method": method, "path": "/*"} for method in ("GET", "POST", "PUT", "DELETE")],
        }
        self.faults: list[Fault] = []
        self.calls: list[str] = []

    def now(self) -> int:
        return int(time.time() + self.project.settings["clock_offset"])

    def steer(self, what: str, given) -> object:
        if what == "settings":
            self.project.settings |= given
        elif what == "faults":
            self.faults = [Fault(**fault) for fault in given]
            self.changed.notify_all()
        elif what == "release":
            self.changed.notify_all()
        elif what == "add":
            self.project.add(given.pop("kind"), given.pop("name"), given.pop("region"), given, []).ready_at = 0
        elif what == "remove":
            self.project.delete_in_console(given["id"])
        elif what == "status":
            self.project.resources[given["id"]].set_power(given["status"])
        elif what == "crash" and (instance := self.project.resources[given["id"]]).power == "ACTIVE":
            self.project.operate(instance, self.project.machines.power_off, "ACTIVE", "SHUTOFF")
        elif what == "machines":
            folder = Path(given["folder"])
            internet = Internet(folder.with_name("internet"), [Site(443, Handler, ("eu.api.ovh.com", "www.ovh.com"))])
            self.project.machines = machines.KINDS[given["kind"]](folder, internet)
        elif what == "boot":
            facts = {"flavor": given["flavor"], "address": given["address"]}
            instance = self.project.add("instance", given["name"], "GRA11", facts, [])
            self.project.boot(instance, given["cidr"], given["user_data"], given.get("public_address"))
            if "volume" in given:
                self.project.hypervisor.submit(self.project.machines.attach, instance.order, given["volume"], 10)
        elif what == "end":
            self.project.hypervisor.submit(self.project.machines.end).result()
        return self.calls if what == "calls" else self.project.report()

    def authenticate(self, method: str, url: str, body: str, headers) -> None:
        if headers["X-Ovh-Application"] != APPLICATION_KEY:
            raise Refusal(403, "This application key is invalid", "INVALID_KEY")
        stamp = headers["X-Ovh-Timestamp"] or "0"
        if abs(int(stamp) - self.now()) > MOST_SKEW:
            raise Refusal(400, "Query out of time", "QUERY_TIME_OUT")
        if headers["X-Ovh-Consumer"] != CONSUMER_KEY:
            raise Refusal(403, "This credential does not exist", "NOT_CREDENTIAL")
        signed = "+".join([APPLICATION_SECRET, CONSUMER_KEY, method, url, body, stamp])
        if headers["X-Ovh-Signature"] != "$1$" + hashlib.sha1(signed.encode()).hexdigest():
            raise Refusal(400, "Invalid signature", "INVALID_SIGNATURE")
        if self.project.settings["expired"]:
            raise Refusal(403, "This credential is not valid", "INVALID_CREDENTIAL")

    def authorise(self, method: str, path: str) -> None:
        bare = re.sub(r"^/(1\.0|v2)", "", path)
        for rule in self.project.settings["rules"]:
            if rule["method"] == method and re.fullmatch(re.escape(rule["path"]).replace(r"\*", ".*"), bare):
                return
        raise Refusal(403, "This call has not been granted", "NOT_GRANTED_CALL")

    def serve(self, method: str, url: str, body: str, headers) -> object:
        path = unquote(urlsplit(url).path)
        if path == "/1.0/auth/time":
            return self.now()
        if path == "/1.0/order/catalog/public/cloud":
            return offers.catalog()
        if path == "/auth/oauth2/token":
            return iam.give_token(self.project, dict(parse_qsl(body)))
        given = json.loads(body) if body else dict(parse_qsl(urlsplit(url).query))
        if headers["Authorization"]:
            iam.authorise(self.project, headers["Authorization"].removeprefix("Bearer "), method, path)
            return routes.answer(self.project, method, path, given)
        self.authenticate(method, url, body, headers)
        if path == "/1.0/auth/details":
            return {"account": "xx1111-ovh", "method": "account", "user": None, "roles": []}
        if path == "/1.0/auth/currentCredential":
            return {"status": "validated", "expiration": None, "rules": self.project.settings["rules"]}
        self.authorise(method, path)
        if path == "/1.0/me":
            return {"nichandle": "xx1111-ovh", "ovhSubsidiary": "FR"}
        if path.startswith((iam.CLIENTS, iam.POLICIES)):
            return iam.answer(self.project, method, path, given)
        return routes.answer(self.project, method, path, given)

    def answer(self, method: str, url: str, body: str, headers) -> object:
        path = urlsplit(url).path
        if path.startswith("/stand-in/"):
            return self.steer(path.removeprefix("/stand-in/"), json.loads(body or "null"))
        call = f"{method} {path}"
        self.calls.append(call)
        fault = next((one for one in self.faults if one.times > 0 and re.search(one.call, call)), None)
        if fault is None:
            return self.serve(method, url, body, headers)
        fault.times -= 1
        if fault.done:
            self.serve(method, url, body, headers)
        if fault.stall:
            self.changed.wait()
        raise Refusal(fault.status, "Too many requests" if fault.status == 429 else "Internal server error")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    cloud = Cloud()

    def respond(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        url = f"http://{self.headers['Host']}{self.path}"
        with self.cloud.changed:
            try:
                status, result = 200, self.cloud.answer(self.command, url, body, self.headers)
            except Refusal as refusal:
                status, result = refusal.status, refusal.body
            text = json.dumps(result).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PUT = do_DELETE = respond


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
