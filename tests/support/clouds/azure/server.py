"""Azure's login, Resource Manager and storage, with one AKS cluster whose control plane is real: `server.py PORT`.

front.py says how it is steered. It also takes:
  keys   the access keys of all storage accounts
Its setting "crashing" is the start of the names of the pods that crash.
"""

import base64
import json
import os
import re
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from control_plane import HOST, ControlPlane
from nodes import Nodes, container_log

from front import Front, Reply, Request, handler_for
from internet import Internet, Site

ACCOUNT = dict(
    line.split("=") for line in json.loads(Path(__file__).with_name("stand-in.json").read_text())["variables"]
)
SUBSCRIPTION = f"/subscriptions/{ACCOUNT['ARM_SUBSCRIPTION_ID']}"
GROUP = f"{SUBSCRIPTION}/resourcegroups/lab"
SERVICES = ("blob", "file", "queue", "dfs", "web", "table")
STORAGE_ACCOUNT = re.compile(r".*/storageaccounts/([^/]+)")


def refusal(status: int, code: str, message: str) -> Reply:
    return Reply.of_json({"error": {"code": code, "message": message}}, status)


def in_xml(status: int, text: str = "", headers: dict[str, str] | None = None) -> Reply:
    return Reply(status, text.encode(), {"Content-Type": "application/xml"} | (headers or {}))


def storage_refusal(status: int, code: str) -> Reply:
    return in_xml(status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>", {"x-ms-error-code": code})


def new_key() -> str:
    return base64.b64encode(os.urandom(64)).decode()


def log_in(request: Request) -> Reply:
    form = parse_qs(request.body.decode())
    if form.get("client_secret") != [ACCOUNT["ARM_CLIENT_SECRET"]]:
        said = "AADSTS7000215: Invalid client secret provided.\r\nTrace ID: 0"
        return Reply.of_json({"error": "invalid_client", "error_description": said}, 401)
    client = ACCOUNT["ARM_CLIENT_ID"]
    claims = {"oid": client, "appid": client, "tid": ACCOUNT["ARM_TENANT_ID"], "exp": int(time.time()) + 3600}
    parts = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in ({}, claims, {})]
    return Reply.of_json({"token_type": "Bearer", "expires_in": 3600, "access_token": ".".join(parts)})


class Azure(Front):
    def __init__(self) -> None:
        super().__init__({"crashing": ""})
        self.stored: dict[str, Any] = {}  # By their ids in lower case.
        self.keys: dict[str, dict[str, str]] = {}
        self.containers: dict[tuple[str, str], dict[str, str]] = {}  # And shares, by their host and name.

    def internet(self, folder: Path) -> Internet:
        hosts = ("management.azure.com", "login.microsoftonline.com", HOST)
        storage = (f"*.{service}.core.windows.net" for service in SERVICES)
        internet = Internet(folder, [self.site(443, *hosts, *storage), Site(10250, handler_for(container_log))])
        internet.join([])
        self.plane = ControlPlane(folder)
        Nodes(self.plane, self.settings)
        return internet

    def name_of(self, request: Request) -> str:
        return f"{request.method} {request.headers['Host']}{urlsplit(request.path).path}"

    def failure(self, request: Request, status: int) -> Reply:
        return refusal(status, "InternalServerError", "It has failed.")

    def serve(self, request: Request) -> Reply:
        host = request.headers["Host"]
        path = re.sub("/+", "/", urlsplit(request.path).path).rstrip("/")
        if host == "login.microsoftonline.com":
            return log_in(request)
        if host.endswith(".core.windows.net"):
            return self.serve_storage(request, host, path)
        if not request.headers["Authorization"]:
            return refusal(401, "AuthenticationFailed", "The 'Authorization' header is missing.")
        if not path.startswith(SUBSCRIPTION):
            return refusal(404, "SubscriptionNotFound", "The subscription could not be found.")
        return self.serve_subscription(request, path)

    def serve_subscription(self, request: Request, path: str) -> Reply:
        key = path.lower()
        if key == SUBSCRIPTION:
            ids = {"subscriptionId": ACCOUNT["ARM_SUBSCRIPTION_ID"], "tenantId": ACCOUNT["ARM_TENANT_ID"]}
            return Reply.of_json(ids | {"id": path, "displayName": "Research", "subscriptionPolicies": {}})
        if key == f"{SUBSCRIPTION}/providers":
            return Reply.of_json({"value": []})
        if key == f"{SUBSCRIPTION}/providers/microsoft.storage/storageaccounts":
            return Reply.of_json(
                {"value": [one for name, one in self.stored.items() if STORAGE_ACCOUNT.fullmatch(name)]}
            )
        if not key.startswith(f"{GROUP}/"):
            return refusal(404, "ResourceGroupNotFound", "The resource group could not be found.")
        if key.startswith(f"{GROUP}/providers/microsoft.containerservice/managedclusters/lab"):
            return Reply.of_json(self.cluster(request, path))
        owner, _, verb = key.rpartition("/")
        if request.method == "POST" and owner in self.keys:
            if verb == "regeneratekey":
                self.keys[owner][json.loads(request.body)["keyName"]] = new_key()
            return Reply.of_json(
                {"keys": [{"keyName": name, "value": value} for name, value in self.keys[owner].items()]}
            )
        return self.serve_resource(request, path)

    def cluster(self, request: Request, path: str) -> Any:
        if request.method == "POST":
            config = base64.b64encode(json.dumps(self.plane.kubeconfig()).encode()).decode()
            return {"kubeconfigs": [{"name": "clusterUser", "value": config}], "properties": {"kubeConfig": config}}
        pool = {"name": "system", "count": 1, "vmSize": "Standard_D4s_v5", "mode": "System", "osType": "Linux"}
        pool |= {"type": "VirtualMachineScaleSets", "enableNodePublicIP": False, "enableAutoScaling": False}
        properties: dict[str, Any] = {"fqdn": HOST, "kubernetesVersion": "1.34.0", "agentPoolProfiles": [pool]}
        properties |= {"enableRBAC": True, "networkProfile": {"networkPlugin": "azure"}}
        properties |= {"oidcIssuerProfile": {"enabled": False}, "servicePrincipalProfile": {"clientId": "msi"}}
        properties |= {part: {} for part in ("addonProfiles", "identityProfile", "securityProfile", "storageProfile")}
        return {"id": path, "name": "lab", "location": "westeurope", "properties": properties}

    def serve_resource(self, request: Request, path: str) -> Reply:
        key = path.lower()
        account = STORAGE_ACCOUNT.fullmatch(key)
        if request.method == "DELETE":
            self.stored = {name: one for name, one in self.stored.items() if not f"{name}/".startswith(f"{key}/")}
            if account and self.keys.pop(key, None):
                self.containers = {
                    at: one for at, one in self.containers.items() if not at[0].startswith(f"{account[1]}.")
                }
            return Reply(200, b"")
        if request.method in ("PUT", "PATCH"):
            if account and not re.fullmatch("[a-z0-9]{3,24}", path.rpartition("/")[2]):
                return refusal(400, "AccountNameInvalid", "It is not a valid storage account name.")
            self.store(path, json.loads(request.body))
        if key in self.stored:
            return Reply.of_json(self.stored[key])
        if key.endswith("services/default") and key.rsplit("/", 2)[0] in self.stored:
            return Reply.of_json({"id": path, "properties": {}})
        return refusal(404, "ResourceNotFound", "The resource was not found.")

    def store(self, path: str, given: Any) -> None:
        key, name = path.lower(), path.rpartition("/")[2]
        earlier = self.stored.get(key, {})
        properties = earlier.get("properties", {}) | given.get("properties", {}) | {"provisioningState": "Succeeded"}
        # Azure does not echo what is empty.
        properties.pop("protocolSettings", None)
        stored = self.stored[key] = earlier | given | {"id": path, "name": name, "properties": properties}
        if STORAGE_ACCOUNT.fullmatch(key):
            properties["primaryLocation"] = stored["location"]
            properties["primaryEndpoints"] = {one: f"https://{name}.{one}.core.windows.net/" for one in SERVICES}
            stored["sku"]["tier"] = stored["sku"]["name"].partition("_")[0]
            self.keys.setdefault(key, {"key1": new_key(), "key2": new_key()})

    def serve_storage(self, request: Request, host: str, path: str) -> Reply:
        query = parse_qs(urlsplit(request.path).query)
        account = self.stored.get(f"{GROUP}/providers/microsoft.storage/storageaccounts/{host.partition('.')[0]}")
        if account is None:
            return storage_refusal(404, "ResourceNotFound")
        takes_keys = account["properties"].get("allowSharedKeyAccess", True)
        if request.headers["Authorization"].startswith("SharedKey") and not takes_keys:
            return storage_refusal(403, "KeyBasedAuthenticationNotPermitted")
        if query.get("restype") == ["service"]:
            return in_xml(202) if request.method == "PUT" else in_xml(200, "<StorageServiceProperties/>")
        place = (host, path)
        kept = {
            name: value
            for name, value in request.headers.items()
            if re.match("x-ms-(share|enabled|meta)", name.lower())
        }
        if request.method == "PUT" and "comp" not in query:
            if place in self.containers:
                return storage_refusal(409, "ContainerAlreadyExists")
            self.containers[place] = kept
            return in_xml(201)
        if place not in self.containers:
            return storage_refusal(404, "ContainerNotFound")
        if request.method == "DELETE":
            del self.containers[place]
            return in_xml(202)
        self.containers[place] |= kept
        wants_rules = request.method == "GET" and query.get("comp") == ["acl"]
        return in_xml(200, "<SignedIdentifiers/>" if wants_rules else "", self.containers[place])

    def steer(self, what: str, given: Any) -> object:
        if what == "keys":
            return [value for keys in self.keys.values() for value in keys.values()]
        return super().steer(what, given)

    def report(self) -> list[dict[str, Any]]:
        made = [("storage_account", self.stored[key]["name"]) for key in self.keys]
        for kind, path in (
            ("namespace", "/api/v1/namespaces"),
            ("volume", "/api/v1/persistentvolumes"),
            ("secret", "/api/v1/namespaces/default/secrets"),
            ("storage_class", "/apis/storage.k8s.io/v1/storageclasses"),
        ):
            made += [(kind, item["metadata"]["name"]) for item in self.plane.items(path)]
        return [
            {"kind": kind, "id": name, "name": name, "billed": kind == "storage_account"}
            for kind, name in made
            if not re.fullmatch("default|kube-.*", name)
        ]


if __name__ == "__main__":
    Azure().run(int(sys.argv[1]))
