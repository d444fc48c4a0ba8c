"""What runs the stand-in's instances. All but Records need the network namespace that isolated.sh makes."""

import ipaddress
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import offers
from internet import Internet

HERE = Path(__file__).resolve().parent
LAUNCHER = HERE / "../../../resources/modules/hpc/local/launcher/cluster"


@dataclass
class Order:
    id: str
    flavor: str
    address: str
    cidr: str
    user_data: str
    public_address: str | None = None
    vendor_data: str = ""
    volume: str | None = None

    def with_prefix(self, address: object) -> str:
        return f"{address}/{ipaddress.ip_network(self.cidr).prefixlen}"

    def gateway(self) -> str:
        return self.with_prefix(ipaddress.ip_network(self.cidr)[1])


def run(*words: object, **environment: str) -> str:
    command = [str(word) for word in words]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True).stdout


class Records:
    """Its instances run nothing."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.forwards: dict[str, subprocess.Popen] = {}
        self.internet: Internet | None = None

    def create(self, order: Order) -> None: ...
    def power_on(self, order: Order) -> None: ...
    def power_off(self, order: Order) -> None: ...
    def attach(self, order: Order, volume: str, size_gb: int) -> None: ...

    def end(self) -> None:
        if self.internet:
            self.internet.end()

    def with_way_out(self, order: Order, user_data: str, enter: list[str]) -> str:
        """Only a head calls the API."""
        if not order.public_address:
            return user_data
        if self.internet is None:
            self.internet = Internet(self.folder.with_name("internet"), order.gateway().split("/")[0], enter)
        return self.internet.add_to(user_data)

    def delete(self, order: Order) -> None:
        if forward := self.forwards.pop(order.id, None):
            forward.kill()
            forward.wait()

    def publish(self, order: Order, target: str) -> None:
        listener = f"TCP-LISTEN:22,bind={order.public_address},fork,reuseaddr"
        self.forwards[order.id] = subprocess.Popen(["socat", listener, f"TCP:{target}"])


class Light(Records):
    """Nodes of a local cluster, which boot the user data as if it were for one. They start in seconds."""

    PORT = "2222"

    def launch(self, *words: str, **environment: str) -> None:
        run("bash", LAUNCHER, *words, CLUSTER_DIR=str(self.folder), **environment)

    @staticmethod
    def name(order: Order) -> str:
        return re.findall(r"^hostname: (.+)$", order.user_data, re.MULTILINE)[0]

    def create(self, order: Order) -> None:
        user_data = order.user_data.replace("VIRTUAL_MACHINES=true", "VIRTUAL_MACHINES=false")
        self.launch("up", "network", ADDRESS=order.gateway())
        network = (self.folder / "network/pid").read_text().strip()
        user_data = self.with_way_out(order, user_data, ["nsenter", "-t", network, "-U", "-n", "--preserve-credentials"])
        self.launch("up", "--no-wait", self.name(order), ADDRESS=order.address, USER_DATA=user_data)
        if order.public_address:
            self.launch("up", "forward", PORT=self.PORT, ADDRESS=order.address)
            self.publish(order, f"127.0.0.1:{self.PORT}")

    def power_on(self, order: Order) -> None:
        self.launch("up", "--no-wait", self.name(order))

    def power_off(self, order: Order) -> None:
        self.launch("halt", self.name(order))

    def delete(self, order: Order) -> None:
        super().delete(order)
        self.launch("down", self.name(order))

    def end(self) -> None:
        super().end()
        self.launch("down", "all")


class Virtual(Records):
    """QEMU's machines, on one bridge. Each has its flavor's memory, and at most two vCPUs."""

    def __init__(self, folder: Path):
        super().__init__(folder)
        self.image = Path(run("bash", HERE / "vm_image.sh").strip())
        self.running: dict[str, subprocess.Popen] = {}
        run("ip", "link", "add", "vrack", "up", "type", "bridge")

    @staticmethod
    def port(order: Order) -> str:
        return "vm" + order.id[:8]

    def write_seed(self, order: Order) -> None:
        seed = self.folder / order.id / "seed"
        seed.mkdir(parents=True)
        card = f"{{match: {{name: 'e*'}}, addresses: [{order.with_prefix(order.address)}]}}"
        (seed / "network-config").write_text(f"{{version: 2, ethernets: {{card: {card}}}}}\n")
        (seed / "meta-data").write_text(f"instance-id: {order.id}\n")
        (seed / "user-data").write_text(self.with_way_out(order, order.user_data, []))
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
            self.publish(order, f"{order.address}:22")

    def power_on(self, order: Order) -> None:
        vcpus, memory, gpus, _ = offers.FLAVORS[order.flavor]
        mac = "52:54:" + ipaddress.ip_address(order.address).packed.hex(":")
        options = [
            ("-accel", "tcg"),
            ("-smp", str(min(vcpus, 2))),
            ("-m", f"{memory}G"),
            ("-display", "none"),
            ("-monitor", "stdio"),
            ("-serial", "file:console.log"),
            ("-kernel", str(self.image / "kernel")),
            ("-initrd", str(self.image / "initrd")),
            ("-append", "root=/dev/vda rw console=ttyS0 quiet mitigations=off systemd.ssh_auto=no"),
            ("-drive", "file=disk.qcow2,if=virtio,cache=unsafe"),
            ("-drive", "file=seed.iso,if=virtio,format=raw,readonly=on"),
            ("-nic", f"tap,ifname={self.port(order)},script=no,downscript=no,model=virtio-net-pci,mac={mac}"),
            *[("-device", "pci-testdev")] * gpus,
        ]
        if order.volume:
            options += zip(("-drive", "-device"), self.volume_options(order.volume))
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
