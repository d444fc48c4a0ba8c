"""What AKS and cert-manager would do beside the control plane. No container runs."""

import threading
import time
from datetime import UTC, datetime, timedelta
from typing import Any

from control_plane import ControlPlane

from front import Reply, Request
from internet import ADDRESS

CERT_MANAGER = "/apis/cert-manager.io/v1"


def moment(days: float = 0) -> str:
    return (datetime.now(UTC) + timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")


def path_of(item: Any, kind: str, api: str = "/api/v1") -> str:
    return f"{api}/namespaces/{item['metadata']['namespace']}/{kind}/{item['metadata']['name']}"


def container_log(request: Request) -> Reply:
    """The kubelet's /containerLogs/NAMESPACE/POD/CONTAINER."""
    is_earlier = "previous=true" in request.path
    return Reply(200, b"cannot open \x1b[2Jthe store\n" if is_earlier else b"listening\n")


class Nodes:
    def __init__(self, plane: ControlPlane, settings: dict[str, Any]) -> None:
        """A pod crashes while its name starts with settings["crashing"]."""
        self.plane = plane
        self.settings = settings
        room = {"cpu": "256", "memory": "1Ti", "pods": "110"}
        status = {
            "capacity": room,
            "allocatable": room,
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": ADDRESS}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
        }
        plane.call("POST", "/api/v1/nodes", {"metadata": {"name": "aks-0"}, "status": status})
        threading.Thread(target=self.run, daemon=True).start()

    def run(self) -> None:
        while True:
            secrets = {
                path_of(secret, "secrets")
                for secret in self.plane.items("/api/v1/secrets?fieldSelector=type!=helm.sh/release.v1")
            }
            for certificate in self.plane.items(f"{CERT_MANAGER}/certificates"):
                self.issue(certificate)
            for pod in self.plane.items("/api/v1/pods"):
                self.run_pod(pod, secrets)
            for service in self.plane.items("/api/v1/services"):
                self.balance(service)
            time.sleep(1)

    def issue(self, certificate: Any) -> None:
        if "status" in certificate:
            return
        namespace, issuer = certificate["metadata"]["namespace"], certificate["spec"]["issuerRef"]
        folder = "clusterissuers" if issuer.get("kind") == "ClusterIssuer" else f"namespaces/{namespace}/issuers"
        if self.plane.call("GET", f"{CERT_MANAGER}/{folder}/{issuer['name']}") is None:
            return
        secret = {"metadata": {"name": certificate["spec"]["secretName"]}, "stringData": {"tls.crt": "", "tls.key": ""}}
        self.plane.call("POST", f"/api/v1/namespaces/{namespace}/secrets", secret)
        status = {
            "notAfter": moment(90),
            "renewalTime": moment(60),
            "conditions": [{"type": "Ready", "status": "True"}],
        }
        self.plane.call("PATCH", path_of(certificate, "certificates", CERT_MANAGER), {"status": status})

    def run_pod(self, pod: Any, secrets: set[str]) -> None:
        path = path_of(pod, "pods")
        if "deletionTimestamp" in pod["metadata"]:
            self.plane.call("DELETE", f"{path}?gracePeriodSeconds=0")
            return
        if "nodeName" not in pod["spec"]:
            return
        needed = [one["secret"] for one in pod["spec"].get("volumes", []) if "secret" in one]
        folder = f"/api/v1/namespaces/{pod['metadata']['namespace']}/secrets"
        phase, container = "Running", {"ready": True, "restartCount": 0, "state": {"running": {}}}
        if any(f"{folder}/{one['secretName']}" not in secrets and not one.get("optional") for one in needed):
            phase = "Pending"
            container |= {"ready": False, "state": {"waiting": {"reason": "ContainerCreating"}}}
        elif pod["metadata"]["name"].startswith(self.settings["crashing"] or " "):
            ended = {"terminated": {"exitCode": 137, "reason": "OOMKilled", "containerID": "containerd://1"}}
            waiting = {"waiting": {"reason": "CrashLoopBackOff"}}
            container |= {"ready": False, "restartCount": 4, "state": waiting, "lastState": ended}
        if pod["status"].get("containerStatuses", [{}])[0].get("state") == container["state"]:
            return
        status = {
            "phase": phase,
            "conditions": [{"type": "Ready", "status": str(container["ready"])}],
            "containerStatuses": [
                {"name": one["name"], "image": one["image"], "imageID": ""} | container
                for one in pod["spec"]["containers"]
            ],
        }
        self.plane.call("PATCH", f"{path}/status", {"status": status})

    def balance(self, service: Any) -> None:
        if service["spec"]["type"] != "LoadBalancer" or service["status"]["loadBalancer"]:
            return
        annotations = service["metadata"].get("annotations", {})
        is_internal = annotations.get("service.beta.kubernetes.io/azure-load-balancer-internal") == "true"
        way = {"ip": "10.224.0.9" if is_internal else "203.0.113.9"}
        self.plane.call(
            "PATCH", path_of(service, "services") + "/status", {"status": {"loadBalancer": {"ingress": [way]}}}
        )
