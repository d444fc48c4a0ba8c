"""What the module has told the head, and where hpc-power keeps its files."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

PRIVATE = Path("/etc/hpc/power-private")
RUN = Path("/run/hpc-power")
# On the volume, so that a new head goes on where the old one stopped.
LASTING = Path("/var/lib/hpc-system/power")
# A file for each elastic node whose set-up has ended, with the id of its machine.
RELEASED = LASTING / "released"
# The same for each that is off, or has not caught up since. A renewal passes them by.
ASLEEP = LASTING / "asleep"
LOGS = LASTING / "logs"


@dataclass(frozen=True)
class Node:
    name: str
    id: str
    price_on: float
    price_off: float = 0
    group: str = ""
    flavor: str = ""
    address: str = ""
    is_elastic: bool = False
    version: str = ""  # Of its group's settings and software.

    def is_released(self) -> bool:
        mark = RELEASED / self.name
        return self.is_elastic and mark.exists() and mark.read_text() == self.id

    def is_asleep(self) -> bool:
        return (ASLEEP / self.name).exists()


@dataclass(frozen=True)
class Config:
    head: Node
    nodes: list[Node]
    idle_minutes: float
    budget: float | None
    currency: str
    fixed_price: float
    virtual_machines: bool

    @staticmethod
    def load() -> "Config":
        given = json.loads(Path(__file__).with_name("config.json").read_text())
        head = Node(**given.pop("head"))
        nodes = [Node(**node) for node in given.pop("nodes")]
        return Config(head, nodes, **given)

    def seconds(self, in_cloud: float, local: float) -> float:
        return in_cloud if self.virtual_machines else local


def write_whole(path: Path, text: str, mode: int = 0o644) -> None:
    draft = path.with_name(f".{path.name}.new")
    with draft.open("w", errors="surrogateescape") as file:
        os.fchmod(file.fileno(), mode)
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
