"""A call of one of AWS's APIs, and the forms of its answers."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from moto.ec2.models import ec2_backends

from front import Reply, Request

ACCOUNT = "123456789012"
SIGNATURE = re.compile(
    r"Credential=(?P<key>[^/]*)/\d+/(?P<region>[^/]*)/(?P<service>[^/]*)/aws4_request, ?"
    r"SignedHeaders=(?P<headers>[^,]*), ?Signature=(?P<value>\w+)"
)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Refusal(Exception):
    def __init__(self, code: str, message: str = "", status: int = 400) -> None:
        self.code, self.message, self.status = code, message or code, status


class Call:
    def __init__(self, request: Request) -> None:
        self.request = request
        found = SIGNATURE.search(request.headers["Authorization"] or "")
        self.signature = found.groupdict() if found else dict.fromkeys(SIGNATURE.groupindex, "")
        self.service, self.region = self.signature["service"], self.signature["region"]
        self.is_json = "X-Amz-Target" in request.headers
        self.arguments: dict[str, Any] = (
            json.loads(request.body) if self.is_json else dict(parse_qsl(request.body.decode()))
        )
        self.action: str = (
            request.headers["X-Amz-Target"].split(".")[-1] if self.is_json else self.arguments.get("Action", "")
        )

    @property
    def ec2(self) -> Any:
        return ec2_backends[ACCOUNT][self.region]

    def values(self, name: str) -> list[str]:
        return [value for key, value in self.arguments.items() if re.fullmatch(re.escape(name) + r"(\.\d+)?", key)]

    def instances(self) -> list[Any]:
        return [one for one in self.ec2.all_instances() if one.id in self.values("InstanceId")]

    def refusal(self, refusal: Refusal) -> Reply:
        if self.is_json:
            return Reply.of_json({"__type": refusal.code, "Message": refusal.message}, refusal.status)
        error = as_xml({"Error": {"Code": refusal.code, "Message": refusal.message}}, "")
        text = (
            f"<Response><Errors>{error}</Errors></Response>"
            if self.service == "ec2"
            else f"<ErrorResponse>{error}</ErrorResponse>"
        )
        return Reply(refusal.status, text.encode())


def as_xml(value: object, entry: str) -> str:
    if isinstance(value, dict):
        return "".join(f"<{name}>{as_xml(inner, entry)}</{name}>" for name, inner in value.items())
    if isinstance(value, list):
        return "".join(as_xml({entry: inner}, entry) for inner in value)
    return json.dumps(value) if isinstance(value, bool) else escape(str(value))


def xml_reply(call: Call, fields: dict[str, object]) -> Reply:
    text = as_xml({f"{call.action}Response": fields}, "item" if call.service == "ec2" else "member")
    return Reply(200, text.encode(), {"Content-Type": "text/xml"})
