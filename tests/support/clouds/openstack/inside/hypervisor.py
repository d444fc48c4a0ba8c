"""Nova's fake driver, which has the stand-in run each instance as a machine."""

import json
import os
import urllib.request
from typing import Any

from nova.virt import fake


def tell(event: str, instance: Any, **facts: object) -> None:
    body = json.dumps({"event": event, "id": instance.uuid} | facts).encode()
    urllib.request.urlopen(f"http://127.0.0.1:{os.environ['STAND_IN_PORT']}/stand-in/hypervisor", body).close()


class Hypervisor(fake.FakeDriver):
    def spawn(self, context: Any, instance: Any, *arguments: Any, **options: Any) -> None:
        super().spawn(context, instance, *arguments, **options)
        if not instance.user_data:
            return
        card = options["network_info"][0]
        mappings = options["block_device_info"]["block_device_mapping"]
        tell(
            "spawn",
            instance,
            vcpus=instance.flavor.vcpus,
            memory_mb=instance.flavor.memory_mb,
            port=card["id"],
            address=card.fixed_ips()[0]["address"],
            cidr=card["network"]["subnets"][0]["cidr"],
            user_data=instance.user_data,
            volumes={one["volume_id"]: one["volume_size"] for one in mappings if one["boot_index"] != 0},
        )

    def power_off(self, instance: Any, *arguments: Any, **options: Any) -> None:
        tell("power_off", instance)
        super().power_off(instance, *arguments, **options)

    def power_on(self, context: Any, instance: Any, *arguments: Any, **options: Any) -> None:
        tell("power_on", instance)
        super().power_on(context, instance, *arguments, **options)

    def destroy(self, context: Any, instance: Any, *arguments: Any, **options: Any) -> None:
        """A shelved machine keeps its disk, which stands for the snapshot."""
        tell("power_off" if "shelving" in (instance.task_state or "") else "delete", instance)
        super().destroy(context, instance, *arguments, **options)

    def extend_volume(self, _context: Any, connection: Any, instance: Any, size: int) -> None:
        tell("grow", instance, volumes={connection["serial"]: size >> 30})
