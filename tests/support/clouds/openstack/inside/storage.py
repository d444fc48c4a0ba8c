"""Cinder's driver for volumes that hold nothing. The machines keep the data."""

from typing import Any

from cinder.volume import driver


class Records(driver.VolumeDriver):
    VERSION = "1"

    def do_nothing(self, *_arguments: Any, **_options: Any) -> None: ...

    check_for_setup_error = create_volume = delete_volume = extend_volume = do_nothing
    create_export = ensure_export = remove_export = terminate_connection = do_nothing

    def clone_image(self, *_arguments: Any, **_options: Any) -> tuple[None, bool]:
        return None, True

    def initialize_connection(self, volume: Any, *_arguments: Any, **_options: Any) -> dict[str, Any]:
        return {"driver_volume_type": "iscsi", "data": {"volume": volume.id}}

    def get_volume_stats(self, refresh: bool = False) -> dict[str, Any]:
        names = {
            "volume_backend_name": "records",
            "vendor_name": "none",
            "driver_version": "1",
            "storage_protocol": "iSCSI",
        }
        return {**names, "total_capacity_gb": 100000, "free_capacity_gb": 100000, "reserved_percentage": 0}
