"""Neutron's driver that binds every port, with no agent. No security group is enforced."""

from typing import Any

from neutron_lib.plugins.ml2 import api


class Binder(api.MechanismDriver):
    connectivity = "l2"

    def initialize(self) -> None: ...

    def bind_port(self, context: Any) -> None:
        context.set_binding(context.segments_to_bind[0]["id"], "bridge", {"port_filter": False}, status="ACTIVE")
