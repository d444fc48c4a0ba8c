"""A real Kubernetes control plane: etcd, the API server, the controllers and the scheduler."""

import json
import os
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from internet import ADDRESS

HOST = "lab.hcp.westeurope.azmk8s.io"
TOKEN = "the-admins-token"
PROGRAMS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hpcdeck/test-tools/bin"


class ControlPlane:
    def __init__(self, folder: Path) -> None:
        """The folder has the certificates of the stand-in's sites, and gets the kubeconfig."""
        self.folder = folder
        self.tls = ssl.create_default_context(cafile=folder / "ca.pem")
        (folder / "tokens.csv").write_text(f"{TOKEN},admin,1,system:masters\n")
        (folder / "kubeconfig").write_text(json.dumps(self.kubeconfig()))
        self.start("etcd", "--data-dir=etcd --unsafe-no-fsync")
        self.start(
            "kube-apiserver",
            f"--etcd-servers=http://127.0.0.1:2379 --bind-address={ADDRESS} --advertise-address={ADDRESS}"
            " --tls-cert-file=api.pem --tls-private-key-file=api.key --token-auth-file=tokens.csv"
            f" --service-account-issuer=https://{HOST} --service-account-key-file=api.pem"
            " --service-account-signing-key-file=api.key --service-cluster-ip-range=10.0.0.0/16"
            " --authorization-mode=RBAC --kubelet-preferred-address-types=InternalIP"
            " --disable-admission-plugins=TaintNodesByCondition",
        )
        deadline = time.monotonic() + 300
        while not self.is_ready():
            if time.monotonic() > deadline:
                raise RuntimeError((folder / "kube-apiserver.log").read_text()[-2000:])
            time.sleep(0.3)
        client = f"--kubeconfig=kubeconfig --master=https://{ADDRESS}:6443 --leader-elect=false --secure-port=0"
        self.start("kube-scheduler", client)
        # No kubelet sends a heartbeat.
        self.start("kube-controller-manager", f"{client} --controllers=*,-node-lifecycle-controller")

    def kubeconfig(self) -> dict[str, Any]:
        cluster = {"server": f"https://{HOST}:6443", "certificate-authority": str(self.folder / "ca.pem")}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": TOKEN}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "admin"}}],
        }

    def start(self, program: str, options: str) -> None:
        with (self.folder / f"{program}.log").open("w") as log:
            subprocess.Popen([PROGRAMS / program, *options.split()], cwd=self.folder, stdout=log, stderr=log)

    def is_ready(self) -> bool:
        try:
            return self.call("GET", "/api/v1/namespaces/default") is not None
        except OSError:
            return False

    def call(self, method: str, path: str, body: object = None) -> Any:
        """None where the object is gone, has changed meanwhile, or its namespace is ending."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": kind}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"https://{ADDRESS}:6443{path}", data, headers, method=method)
        try:
            with urllib.request.urlopen(request, context=self.tls) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as error:
            if error.code not in (403, 404, 409):
                raise
            return None

    def items(self, path: str) -> list[Any]:
        return list((self.call("GET", path) or {"items": []})["items"])
