"""What runs a stand-in's instances. All but Records need the network namespace that isolated.sh makes."""

import ipaddress
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from internet import Internet

HERE = Path(__file__).resolve().parent
LAUNCHER = HERE / "../../../resources/modules/hpc/local/launcher/cluster"


@dataclass
class Order:
    id: str
    vcpus: int
    memory_mb: int
    address: str
    cidr: str
    user_data: str
    public_address: str | None = None
    vendor_data: str = ""
    gpus: int = 0
    volume: str | None = None

    def name(self) -> str:
        return re.findall(r"^hostname: (.+)$", self.user_data, re.MULTILINE)[0]

    def with_prefix(self, address: object) -> str:
        return f"{address}/{ipaddress.ip_network(self.cidr).prefixlen}"

    def gateway(self) -> str:
        return self.with_prefix(ipaddress.ip_network(self.cidr)[1])


def run(*words: object, **environment: str) -> str:
    command = [str(word) for word in words]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True).stdout


class Records:
    """Its instances run nothing."""

    def __init__(self, folder: Path, internet: Internet):
        self.folder = folder
        self.internet = internet
        self.forwards: dict[str, subprocess.Popen[bytes]] = {}

    def create(self, order: Order) -> None: ...
    def power_on(self, order: Order) -> None: ...
    def power_off(self, order: Order) -> None: ...
    def attach(self, order: Order, volume: str, size_gb: int) -> None: ...
    def publish(self, order: Order, address: str) -> None: ...
    def end(self) -> None: ...

    def delete(self, order: Order) -> None:
        if forward := self.forwards.pop(order.id, None):
            forward.kill()
            forward.wait()

    def forward(self, order: Order, address: str, target: str) -> None:
        Records.delete(self, order)
        run("ip", "address", "replace", f"{address}/32", "dev", "lo")
        self.forwards[order.id] = subprocess.Popen(
            ["socat", f"TCP-LISTEN:22,bind={address},fork,reuseaddr", f"TCP:{target}"]
        )


class Light(Records):
    """Nodes of a local cluster, which boot the user data as if it were for one. They start in seconds."""

    PORT = "2222"
    # A local node has no default route. This gives it one, now and at each boot.
    ROUTE = """printf '#!/bin/sh\\nip route replace default via %s\\n' {} | install /dev/stdin /etc/init.d/route
sed -i 1iroute /etc/hpc/services; service route start"""

    def launch(self, *words: str, **environment: str) -> None:
        run("bash", LAUNCHER, *words, CLUSTER_DIR=str(self.folder), **environment)

    def create(self, order: Order) -> None:
        user_data = order.user_data.replace("VIRTUAL_MACHINES=true", "VIRTUAL_MACHINES=false")
        self.launch("up", "network", ADDRESS=order.gateway())
        network = (self.folder / "network/pid").read_text().strip()
        self.internet.join(["nsenter", "-t", network, "-U", "-n", "--preserve-credentials"])
        user_data = self.internet.add_to(user_data, self.ROUTE.format(order.gateway().split("/")[0]))
        self.launch("up", "--no-wait", order.name(), ADDRESS=order.address, USER_DATA=user_data)
        if order.public_address:
            self.publish(order, order.public_address)

    def publish(self, order: Order, address: str) -> None:
        self.launch("up", "forward", PORT=self.PORT, ADDRESS=order.address)
        self.forward(order, address, f"127.0.0.1:{self.PORT}")

    def power_on(self, order: Order) -> None:
        self.launch("up", "--no-wait", order.name())

    def power_off(self, order: Order) -> None:
        self.launch("halt", order.name())

    def delete(self, order: Order) -> None:
        super().delete(order)
        self.launch("down", order.name())

    def end(self) -> None:
        """/home goes too."""
        self.launch("down", "all")


class Virtual(Records):
    """QEMU's machines, on one bridge. Each has its flavor's memory, and at most two vCPUs."""

    def __init__(self, folder: Path, internet: Internet):
        super().__init__(folder, internet)
        folder.mkdir(exist_ok=True)
        internet.join([])
        self.image = Path(run("bash", HERE / "vm_image.sh").strip())
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        run("ip", "link", "add", "vrack", "up", "type", "bridge")

    @staticmethod
    def port(order: Order) -> str:
        return "vm" + order.id[:8]

    def write_seed(self, order: Order) -> None:
        seed = self.folder / order.id / "seed"
        seed.mkdir(parents=True)
        # As DHCP would give it.
        route = f"{{to: 0.0.0.0/0, via: {order.gateway().split('/')[0]}, metric: 100}}"
        card = f"{{match: {{name: 'e*'}}, addresses: [{order.with_prefix(order.address)}], routes: [{route}]}}"
        (seed / "network-config").write_text(f"{{version: 2, ethernets: {{card: {card}}}}}\n")
        (seed / "meta-data").write_text(f"instance-id: {order.id}\n")
        (seed / "user-data").write_text(self.internet.add_to(order.user_data))
        (seed / "vendor-data").write_text(order.vendor_data)
        run("genisoimage", "-quiet", "-o", seed.with_suffix(".iso"), "-V", "cidata", "-J", "-r", seed)

    def create(self, order: Order) -> None:
        run("ip", "address", "replace", order.gateway(), "dev", "vrack")
        self.write_seed(order)
        disk = self.folder / order.id / "disk.qcow2"
        run("qemu-img", "create", "-q", "-f", "qcow2", "-b", self.image / "disk.raw", "-F", "raw", disk)
        run("ip", "tuntap", "add", self.port(order), "mode", "tap")
        run("ip", "link", "set", self.port(order), "master", "vrack", "up")
        self.power_on(order)
        if order.public_address:
            self.publish(order, order.public_address)

    def publish(self, order: Order, address: str) -> None:
        self.forward(order, address, f"{order.address}:22")

    def power_on(self, order: Order) -> None:
        mac = "52:54:" + ipaddress.ip_address(order.address).packed.hex(":")
        options = [
            ("-accel", "tcg"),
            ("-smp", str(min(order.vcpus, 2))),
            ("-m", f"{order.memory_mb}M"),
            ("-display", "none"),
            ("-monitor", "stdio"),
            ("-serial", "file:console.log"),
            ("-kernel", str(self.image / "kernel")),
            ("-initrd", str(self.image / "initrd")),
            # On two emulated CPUs, a kernel that patches its own code at boot sometimes panics. It then boots again.
            ("-append", "root=/dev/vda rw console=ttyS0 quiet mitigations=off panic=1 systemd.ssh_auto=no"),
            ("-drive", "file=disk.qcow2,if=virtio,cache=unsafe"),
            ("-drive", "file=seed.iso,if=virtio,format=raw,readonly=on"),
            ("-nic", f"tap,ifname={self.port(order)},script=no,downscript=no,model=virtio-net-pci,mac={mac}"),
            *[("-device", "pci-testdev")] * order.gpus,
        ]
        if order.volume:
            options += zip(("-drive", "-device"), self.volume_options(order.volume), strict=True)
        command = ["qemu-system-x86_64", *(word for option in options for word in option)]
        self.running[order.id] = subprocess.Popen(
            command, cwd=self.folder / order.id, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        )

    def volume_options(self, volume: str) -> tuple[str, str]:
        """As OpenStack does, it gives the disk the start of the volume's id as its serial number."""
        drive = f"if=none,id=volume,file=../{volume}.raw,format=raw,cache=unsafe"
        return drive, f"virtio-blk-pci,drive=volume,addr=0x10,serial={volume[:20]}"

    def attach(self, order: Order, volume: str, size_gb: int) -> None:
        """Where it is attached already, it grows."""
        disk = self.folder / f"{volume}.raw"
        disk.touch()
        os.truncate(disk, size_gb << 30)
        drive, device = self.volume_options(volume)
        orders = f"block_resize volume {size_gb}G" if order.volume else f"drive_add 0 {drive}\ndevice_add {device}"
        order.volume = volume
        if (machine := self.running.get(order.id)) and machine.stdin:
            machine.stdin.write(f"{orders}\n".encode())
            machine.stdin.flush()

    def power_off(self, order: Order) -> None:
        """As OpenStack does: the power button, and the plug if that takes too long."""
        machine = self.running.pop(order.id, None)
        if machine is None:
            return
        try:
            machine.communicate(b"system_powerdown\n", timeout=180)
        except subprocess.TimeoutExpired:
            machine.kill()
            machine.wait()

    def delete(self, order: Order) -> None:
        super().delete(order)
        if machine := self.running.pop(order.id, None):
            machine.kill()
            machine.wait()
        run("ip", "link", "delete", self.port(order))
        shutil.rmtree(self.folder / order.id)


KINDS = {"records": Records, "light": Light, "virtual": Virtual}
