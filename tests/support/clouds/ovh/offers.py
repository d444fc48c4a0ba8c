"""What the stand-in has on offer. The shapes are OVH's; the prices are made up."""

REGIONS = {
    "GRA11": ("GRA", "FR"),
    "SBG5": ("SBG", "FR"),
    "BHS5": ("BHS", "CA"),
    "EU-WEST-PAR": ("PAR", "FR"),
    "EU-WEST-LZ-BRU-A": ("BRU", "BE"),
}
REGION_TYPES = {"EU-WEST-PAR": "region-3-az", "EU-WEST-LZ-BRU-A": "localzone"}
# It has object storage, and no instances.
STORAGE_REGION = "GRA"

# vCPUs, memory in GiB, GPUs, and euros an hour.
FLAVORS = {
    "d2-2": (1, 2, 0, 0.01),
    "b3-8": (2, 8, 0, 0.05),
    "b3-128": (32, 128, 0, 0.8),
    "l4-90": (22, 90, 1, 0.75),
    "t1-180": (32, 180, 4, 2.8),
    # OVH has no such flavor. It is one with a GPU that is small enough to emulate.
    "t0-2": (2, 2, 1, 0.04),
}
IMAGES = {
    "Ubuntu 24.04": "linux",
    "Debian 13": "linux",
    "Windows Server 2025 Standard (Desktop)": "windows",
    "Ubuntu 22.04": "linux",
    "Rocky Linux 9": "linux",
}
GATEWAY_PRICES = {"s": 0.003, "m": 0.01, "l": 0.05}
FLOATING_IP_PRICE = 0.002
# For each GB. A b3 flavor's disk is billed apart from it.
VOLUME_PRICE = 0.0001
DISK_PRICE = 0.0002
SNAPSHOT_PRICE = 0.00002
# What the plans of a region with three zones cost, as a multiple.
THREE_ZONES = 2


def flavor_id(region: str, name: str) -> str:
    return f"flavor-{region}-{name}"


def region(name: str) -> dict:
    location, country = REGIONS.get(name, ("GRA", "FR"))
    services = ["instance", "network", "image"] if name in REGIONS else ["storage"]
    return {
        "name": name,
        "type": REGION_TYPES.get(name, "region"),
        "status": "UP",
        "datacenterLocation": location,
        "countryCode": country.lower(),
        "services": [{"name": service, "status": "UP"} for service in services],
    }


def flavor(region_name: str, name: str, quota: int) -> dict:
    vcpus, memory, _, _ = FLAVORS[name]
    return {
        "id": flavor_id(region_name, name),
        "name": name,
        "region": region_name,
        "osType": "linux",
        "type": "ovh.ssd.eg",
        "vcpus": vcpus,
        "ram": memory,
        "disk": 50,
        "available": True,
        "quota": quota,
        "inboundBandwidth": 500,
        "outboundBandwidth": 500,
        "capabilities": [],
        "planCodes": {"hourly": f"{name}.consumption", "monthly": f"{name}.monthly.postpaid"},
    }


def images(region_name: str, edition: int) -> list[dict]:
    """An image gets a new id with each edition, as when OVH republishes it."""
    return [
        {
            "id": f"image-{region_name}-{index}-{edition}",
            "name": name,
            "region": region_name,
            "type": system,
            "status": "active",
            "visibility": "public",
            "creationDate": f"2026-01-{edition:02}T00:00:00Z",
            "user": "admin",
            "minDisk": 0,
            "minRam": 0,
            "size": 3.5,
            "tags": [],
        }
        for index, (name, system) in enumerate(IMAGES.items())
    ]


def catalog() -> dict:
    def addon(code: str, price: float, technical: dict) -> dict:
        pricing = {"capacities": ["consumption"], "intervalUnit": "hour", "price": round(price * 1e8)}
        return {"planCode": code, "pricings": [pricing], "blobs": {"technical": technical}}

    addons = [addon("floatingip.floatingip.hour.consumption", FLOATING_IP_PRICE, {})]
    for model, price in GATEWAY_PRICES.items():
        addons.append(addon(f"gateway.{model}.hour.consumption", price, {}))
    addons.append(addon("volume.high-speed-gen2.consumption", VOLUME_PRICE, {}))
    addons.append(addon("local-disk.hour.consumption", DISK_PRICE, {}))
    addons.append(addon("snapshot.consumption", SNAPSHOT_PRICE, {}))
    for name, (_, _, gpus, price) in FLAVORS.items():
        technical = {"gpu": {"number": gpus}} if gpus else {}
        disk = [{"name": "local-storage", "addons": ["local-disk.hour.consumption"]}] if name.startswith("b3-") else []
        addons.append(addon(f"{name}.consumption", price, technical) | {"addonFamilies": disk})
        addons.append(addon(f"{name}.consumption.3AZ", price * THREE_ZONES, technical) | {"addonFamilies": disk})
    return {"locale": {"currencyCode": "EUR", "subsidiary": "FR"}, "addons": addons}
