"""Google's login, and what Cluster Toolkit calls of its APIs, for the project "research": `server.py PORT`.

front.py says how it is steered. It also takes:
  key         a service account's key
  autoscale   {count}: starts so many nodes of each node set
Its setting "apis_off" lists the APIs that are not enabled. It is also a registry of modules, at /modules/, whose
setting "modules" has the one version of each.
"""

import base64
import email
import hashlib
import json
import sys
import threading
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from compute import PROJECT, Compute, page_of, path_in
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from refusal import RefusalError, already_exists, invalid, not_found, require_sound_labels

from front import Front, Reply, Request
from internet import Internet

APIS = [f"{name}.googleapis.com" for name in ("compute", "file", "storage", "iam", "cloudresourcemanager")]
TOKEN = "ya29.of-the-stand-in"
KEY = rsa.generate_private_key(65537, 2048)


def is_signed(token: str) -> bool:
    text, _, signature = token.rpartition(".")
    try:
        KEY.public_key().verify(
            base64.urlsafe_b64decode(signature + "=="), text.encode(), padding.PKCS1v15(), hashes.SHA256()
        )
    except (InvalidSignature, ValueError):
        return False
    return True


def without_nulls(members: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in members.items() if value not in (None, [None])}


def uploaded_object(request: Request) -> dict[str, Any]:
    message: Any = email.message_from_bytes(
        f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode() + request.body
    )
    described, content = message.get_payload()
    digest = base64.b64encode(hashlib.md5(content.get_payload(decode=True)).digest()).decode()
    facts = {"md5Hash": digest, "crc32c": "AAAAAA==", "contentType": content.get_content_type(), "generation": "1"}
    return dict(json.loads(described.get_payload())) | facts


class Google(Front):
    def __init__(self) -> None:
        super().__init__({"apis_off": [], "modules": {}})
        self.one_at_a_time = threading.Lock()
        self.compute = Compute()
        self.stored: dict[str, Any] = {}  # Buckets, their objects and policies, and Filestores.

    def internet(self, folder: Path) -> Internet:
        return Internet(folder, [self.site(443, "*.googleapis.com", "compute.mtls.googleapis.com")])

    def failure(self, request: Request, status: int) -> Reply:
        return Reply.of_json(RefusalError(status, "backendError", "It has failed.").body, status)

    def serve(self, request: Request) -> Reply:
        if request.path.startswith("/modules/"):
            return self.serve_registry(*request.path.split("/")[2:4], request.path.endswith("/versions"))
        if request.path == "/token":
            if is_signed(dict(parse_qsl(request.body.decode())).get("assertion", "")):
                return Reply.of_json({"access_token": TOKEN, "token_type": "Bearer", "expires_in": 3599})
            return Reply.of_json({"error": "invalid_grant", "error_description": "Invalid JWT Signature."}, 400)
        try:
            with self.one_at_a_time:
                return Reply.of_json(self.serve_api(request))
        except RefusalError as refusal:
            return Reply.of_json(refusal.body, refusal.status)

    def serve_registry(self, owner: str, name: str, wants_versions: bool) -> Reply:
        version = self.settings["modules"][name]
        if wants_versions:
            return Reply.of_json({"modules": [{"versions": [{"version": version}]}]})
        return Reply(
            204, b"", {"X-Terraform-Get": f"git::https://github.com/{owner}/terraform-google-{name}?ref=v{version}"}
        )

    def serve_api(self, request: Request) -> Any:
        bearer = (request.headers["Authorization"] or "").removeprefix("Bearer ")
        if bearer != TOKEN and not is_signed(bearer):
            raise RefusalError(401, "authError", "Request had invalid authentication credentials.")
        url = urlsplit(request.path)
        path, query = unquote(url.path).rstrip("/"), dict(parse_qsl(url.query))
        api = "compute.googleapis.com" if path.startswith("/compute/") else request.headers["Host"]
        if api in self.settings["apis_off"]:
            raise RefusalError(
                403, "accessNotConfigured", f"{api} has not been used in the project, or it is disabled."
            )
        is_upload = path.startswith("/upload/")
        body = uploaded_object(request) if is_upload else json.loads(request.body or "{}", object_hook=without_nulls)
        if api == "compute.googleapis.com":
            return self.compute.serve(request.method, path_in(path), query, body)
        if api == "storage.googleapis.com":
            return self.serve_storage(request.method, path.partition("/storage/v1/")[2], query, body)
        project = {"projectId": "research", "projectNumber": "1", "name": "Research", "lifecycleState": "ACTIVE"}
        if path == "/v1/projects":
            return {"projects": [project]}
        if not f"{path_in(path)}/".startswith(f"{PROJECT}/"):
            raise RefusalError(403, "forbidden", "The project is not found, or permission is denied.")
        if api == "serviceusage.googleapis.com":
            enabled = [{"config": {"name": name}} for name in APIS if name not in self.settings["apis_off"]]
            return page_of(enabled, query, "services")
        return (
            self.serve_filestore(request.method, path_in(path), query, body)
            if api == "file.googleapis.com"
            else project
        )

    def serve_stored(self, method: str, path: str, body: Any) -> Any:
        if path not in self.stored:
            raise not_found(path)
        self.stored[path] |= body
        return self.stored.pop(path) if method == "DELETE" else self.stored[path]

    def serve_storage(self, method: str, path: str, query: dict[str, str], body: Any) -> Any:
        bucket = "/".join(path.split("/")[:2])
        objects = [one for at, one in self.stored.items() if at.startswith(f"{bucket}/o/")]
        if path == "b":
            require_sound_labels(body.get("labels", {}))
            path = f"b/{body['name']}"
            if path in self.stored:
                raise already_exists(path)
            self.stored[f"{path}/iam"] = {"etag": "AA==", "bindings": []}
            self.stored[path] = body | {"id": body["name"], "location": body["location"].upper(), "projectNumber": "1"}
            return self.stored[path]
        if bucket not in self.stored:
            raise not_found(bucket)
        if path == f"{bucket}/o" and method == "POST":
            made = self.stored[f"{path}/{query['name']}"] = body | {"name": query["name"], "bucket": bucket[2:]}
            return made
        if path in (f"{bucket}/o", f"{bucket}/anywhereCaches"):
            return {"items": objects if path.endswith("/o") else []}
        if path == bucket and method == "DELETE":
            if objects:
                raise RefusalError(409, "conflict", "The bucket you tried to delete is not empty.")
            del self.stored[f"{bucket}/iam"]
        return self.serve_stored(method, path, body)

    def serve_filestore(self, method: str, path: str, query: dict[str, str], body: Any) -> Any:
        if method == "POST":
            path = f"{path}/{query['instanceId']}"
            if path in self.stored:
                raise already_exists(path)
            if int(body["fileShares"][0]["capacityGb"]) < 1024:
                raise invalid("capacityGb", body["fileShares"][0]["capacityGb"], "The least is 1024.")
            body["networks"][0]["ipAddresses"] = ["10.9.0.2"]
            self.stored[path] = body | {"name": path, "state": "READY"}
        found = self.serve_stored(method, path, body if method == "PATCH" else {})
        return found if method == "GET" else {"name": "operation", "done": True, "response": found}

    def steer(self, what: str, given: Any) -> object:
        if what == "key":
            pem = KEY.private_bytes(
                serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            )
            owner = {"project_id": "research", "client_email": "ops@research.iam.gserviceaccount.com"}
            return [owner | {"type": "service_account", "private_key_id": "1", "private_key": pem.decode()}]
        if what == "autoscale":
            with self.one_at_a_time:
                return self.compute.start_nodes(given["count"])
        return super().steer(what, given)

    def report(self) -> list[dict[str, Any]]:
        kinds = {path: path.split("/")[-2] for path in self.compute.stored}
        kinds |= {path: "storage" if path.startswith("b/") else "filestore" for path in self.stored}
        return [
            {"kind": kind, "id": path, "name": path.rpartition("/")[2], "billed": kind in ("instances", "filestore")}
            for path, kind in kinds.items()
        ]


if __name__ == "__main__":
    Google().run(int(sys.argv[1]))
