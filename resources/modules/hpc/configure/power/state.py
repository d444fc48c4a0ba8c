"""All that hpc-power remembers. It is written before the step that it tells of, so a crash loses nothing."""

import json
from dataclasses import asdict, dataclass, field
from typing import TypedDict

from config import LASTING, write_whole

FILE = LASTING / "state.json"


class Start(TypedDict):
    began: float
    ordered_at: float  # 0 before the first order.
    orders_taken: int
    was_on: bool


class Drain(TypedDict):
    reason: str
    was_on: bool


class Failures(TypedDict):
    count: int
    last: float
    version: str


class Rest(TypedDict):
    until: float
    why: str


class Sighting(TypedDict):
    time: float
    is_billed: bool


class Month(TypedDict):
    days: dict[str, float]  # What was spent, by date.
    seconds_on: dict[str, float]  # By node.
    saved: float


@dataclass
class State:
    version: int = 1
    starts: dict[str, Start] = field(default_factory=dict)
    start_seconds: dict[str, list[float]] = field(default_factory=dict)  # The last few of each group.
    drains: dict[str, Drain] = field(default_factory=dict)  # The operator's.
    downed: list[str] = field(default_factory=list)  # The nodes that hpc-power has set down.
    held: dict[str, str] = field(default_factory=dict)  # Those that it keeps out of service, with the reason.
    failures: dict[str, Failures] = field(default_factory=dict)
    rests: dict[str, Rest] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)  # Of slurm.conf, as the controller has taken them.
    sightings: dict[str, Sighting] = field(default_factory=dict)  # By machine id.
    months: dict[str, Month] = field(default_factory=dict)

    @staticmethod
    def load() -> "State":
        return State(**json.loads(FILE.read_text())) if FILE.exists() else State()

    def save(self) -> None:
        text = json.dumps(asdict(self))
        if not FILE.exists() or FILE.read_text() != text:
            write_whole(FILE, text)
