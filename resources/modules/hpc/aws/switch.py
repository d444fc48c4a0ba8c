"""Switches instances through EC2's API, with the keys of the head's role. curl signs the requests."""

import base64
import json
import subprocess
import urllib.parse
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

from config import Node
from machines import CloudError, Machine, NoRoom, Power, Refused

METADATA = "http://169.254.169.254/latest"
POWERS = {"running": Power.ON, "stopped": Power.OFF}
LACKS = {
    "InsufficientInstanceCapacity": "capacity",
    "InsufficientCapacity": "capacity",
    "SpotMaxPriceTooLow": "capacity",
    "VcpuLimitExceeded": "quota",
    "InstanceLimitExceeded": "quota",
    "MaxSpotInstanceCountExceeded": "quota",
}
BUSY = ("IncorrectInstanceState", "IncorrectSpotRequestState")


def curl(*options: tuple[str, str]) -> tuple[int, str]:
    """The options go to its standard input, as they hold keys."""
    config = "".join(f"{name} = {json.dumps(value)}\n" for name, value in options)
    command = ["curl", "--disable", "-sS", "--max-time", "30", "--write-out", "%{http_code}", "--config", "-"]
    done = subprocess.run(command, input=config, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise CloudError(f"AWS does not answer: {done.stderr.strip()}")
    return int(done.stdout[-3:]), done.stdout[:-3]


def ask_metadata(path: str, *options: tuple[str, str]) -> str:
    status, answer = curl(("url", f"{METADATA}/{path}"), ("noproxy", "*"), *options)
    if status != 200:
        raise CloudError(f"The head has no role: the metadata service answers {status} for {path}.")
    return answer


def keys_of_role() -> dict[str, str]:
    token = ask_metadata("api/token", ("request", "PUT"), ("header", "X-aws-ec2-metadata-token-ttl-seconds: 60"))
    header = ("header", f"X-aws-ec2-metadata-token: {token}")
    folder = "meta-data/iam/security-credentials/"
    keys: dict[str, str] = json.loads(ask_metadata(folder + ask_metadata(folder, header), header))
    return keys


class Declined(Refused):
    def __init__(self, action: str, answer: ElementTree.Element) -> None:
        self.code = answer.findtext(".//Code", "")
        super().__init__(f"AWS refuses {action} ({self.code}): {answer.findtext('.//Message', '')[:300]}")


class Switch:
    def __init__(self, credential: Path) -> None:
        self.credential = credential
        self.reclaimed: set[str] = set()

    def call(self, action: str, arguments: dict[str, str]) -> ElementTree.Element:
        place = json.loads(self.credential.read_text())
        keys = keys_of_role()
        status, text = curl(
            ("url", place["endpoint"]),
            ("aws-sigv4", f"aws:amz:{place['region']}:ec2"),
            ("user", f"{keys['AccessKeyId']}:{keys['SecretAccessKey']}"),
            ("header", f"X-Amz-Security-Token: {keys['Token']}"),
            ("data", urllib.parse.urlencode({"Action": action, "Version": "2016-11-15"} | arguments)),
        )
        try:
            answer = ElementTree.fromstring(text)
        except ElementTree.ParseError as error:
            raise CloudError(f"AWS answers {action} with {status}: {text[:300]}") from error
        if status == 200:
            return answer
        declined = Declined(action, answer)
        if declined.code in LACKS:
            raise NoRoom(LACKS[declined.code])
        raise CloudError(str(declined)) if status >= 500 or status == 401 else declined

    def order(self, action: str, node: Node) -> bool:
        try:
            self.call(action, {"InstanceId.1": node.id})
        except Declined as declined:
            if declined.code not in BUSY:
                raise
            return False
        return True

    def instances(self, ids: list[str]) -> list[ElementTree.Element]:
        """A filter takes 200 values, and unlike a list of ids, passes over those that are gone."""
        found = []
        for first in range(0, len(ids), 200):
            asked = {f"Filter.1.Value.{number}": one for number, one in enumerate(ids[first : first + 200], 1)}
            asked["Filter.1.Name"] = "instance-id"
            while True:
                page = self.call("DescribeInstances", asked)
                found += page.findall(".//{*}instancesSet/{*}item")
                asked["NextToken"] = page.findtext("{*}nextToken", "")
                if not asked["NextToken"]:
                    break
        return found

    def machines(self, nodes: list[Node]) -> dict[str, Machine]:
        names = {node.id: node.name for node in nodes}
        found = {}
        self.reclaimed = set()
        for instance in self.instances(list(names)):
            name = names[instance.findtext("{*}instanceId", "")]
            state = instance.findtext("{*}instanceState/{*}name", "")
            started = datetime.fromisoformat(instance.findtext("{*}launchTime", "")).timestamp()
            if state != "terminated":
                found[name] = Machine(POWERS.get(state, Power.CHANGING), state, state == "running", started)
            if instance.findtext("{*}stateReason/{*}code") == "Server.SpotInstanceShutdown":
                self.reclaimed.add(name)
        return found

    def switch_on(self, node: Node) -> bool:
        is_taken = self.order("StartInstances", node)
        # Only AWS starts a spot instance that it has reclaimed.
        if not is_taken and node.name in self.reclaimed:
            raise NoRoom("capacity")
        return is_taken

    def switch_off(self, node: Node) -> None:
        self.order("StopInstances", node)

    def console(self, node: Node) -> str:
        answer = self.call("GetConsoleOutput", {"InstanceId": node.id, "Latest": "true"})
        return base64.b64decode(answer.findtext("{*}output", "")).decode(errors="replace")
