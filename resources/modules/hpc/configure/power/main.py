"""hpc-power switches a cluster's elastic nodes on and off as Slurm asks, and counts what they cost.

hpc-power serve                        be the service
hpc-power settle                       wait until the service has nothing left to do
hpc-power keep NAME SECONDS [NODE...]  wake those nodes and keep them on, in place of those last kept under that name
hpc-power check FILE                   prove the credential in that file
hpc-power wake-always-on               wait until the nodes that are no longer elastic are on
hpc-power release                      let the elastic nodes be switched off, now that they are set up
hpc-power released                     list those
hpc-power end-power-saving             take its options out of slurm.conf
"""

import json
import logging
import logging.handlers
import os
import select
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

import failures
import slurm
from config import ASLEEP, LOGS, RELEASED, RUN, Config, write_whole
from machines import CloudError
from manager import LEASES, STATUS, Manager
from state import State
from switch import Switch

NUDGE = RUN / "nudge"
LOG = "/var/log/hpc-power.log"


def prepare_folders(config: Config) -> None:
    os.umask(0o022)
    for folder in (RELEASED, ASLEEP, LOGS, LEASES):
        folder.mkdir(parents=True, exist_ok=True)
    # A node that was removed or replaced has left its marks. One that is now always on is asleep until it has booted.
    ids = {node.name: node.id for node in config.nodes}
    elastic = {node.name for node in config.nodes if node.is_elastic}
    for mark in [*RELEASED.iterdir(), *ASLEEP.iterdir()]:
        if mark.read_text() != ids.get(mark.name) or (mark.parent == RELEASED and mark.name not in elastic):
            mark.unlink()
    if not NUDGE.exists():
        os.mkfifo(NUDGE, 0o600)
        shutil.chown(NUDGE, "slurm")


def serve() -> None:
    handler = logging.handlers.RotatingFileHandler(LOG, maxBytes=4 << 20, backupCount=2)
    logging.basicConfig(handlers=[handler], level=logging.INFO, format="%(asctime)s %(message)s")
    sys.excepthook = lambda _kind, error, _trace: logging.critical("hpc-power has failed.", exc_info=error)
    config = Config.load()
    prepare_folders(config)
    nudges = os.open(NUDGE, os.O_RDWR)
    manager = Manager(config)
    manager.publish(0)
    is_urgent = True
    while True:
        pause = manager.run_pass(is_urgent)
        is_nudged = bool(select.select([nudges], [], [], pause)[0])
        if is_nudged:
            os.read(nudges, 1 << 16)
        is_urgent = is_nudged or pause < 1


def wait_until(is_done: Callable[[], bool], seconds: float, failure: Callable[[], str]) -> None:
    deadline = time.monotonic() + seconds
    while not is_done():
        if time.monotonic() > deadline:
            sys.exit(f"hpc-log: {failure()}")
        time.sleep(0.2)


def settle() -> None:
    asked = time.time()
    if NUDGE.exists():
        os.write(os.open(NUDGE, os.O_RDWR), b"\n")
    wait_until(
        lambda: STATUS.exists() and json.loads(STATUS.read_text())["settled_at"] > asked,
        300,
        lambda: f"hpc-power does not get its work done. {LOG} on the head ends: {Path(LOG).read_text()[-300:]}",
    )


def keep(name: str, seconds: str, *nodes: str) -> None:
    write_whole(LEASES / Path(name).name, json.dumps({"until": time.time() + float(seconds), "nodes": nodes}))
    if nodes:
        settle()


def check(credential: str) -> None:
    """A cloud takes a moment to honour new rights."""
    config = Config.load()
    faults = []

    def works() -> bool:
        try:
            if Switch(Path(credential)).machines([config.head]):
                return True
            faults.append("It does not see the head.")
        except CloudError as error:
            faults.append(str(error))
        time.sleep(2)
        return False

    wait_until(works, config.seconds(180, 10), lambda: f"The head's credential does not work. {faults[-1]}")


def wake_always_on() -> None:
    config = Config.load()
    settle()
    nodes = slurm.read_nodes()
    waking = [node for node in config.nodes if not node.is_elastic and node.name in nodes]
    waking = [node for node in waking if node.is_asleep() or nodes[node.name].has("POWERING_UP")]

    def are_on() -> bool:
        for node in waking:
            if failures.reason_not_to_start(node, State.load()) == failures.HALTED:
                sys.exit(f"hpc-log: {node.name} does not start. {LOGS}/{node.name}.log on the head tells why.")
        time.sleep(1 if waking else 0)
        now = slurm.read_nodes()
        return all(now[node.name].is_on for node in waking if node.name in now)

    names = ", ".join(node.name for node in waking)
    wait_until(are_on, 1800, lambda: f"Not all of {names} have started. `sinfo -R` on the head tells why.")
    settle()


def release() -> None:
    for node in Config.load().nodes:
        if node.is_elastic and not node.is_released():
            write_whole(RELEASED / node.name, node.id)
    settle()


def released() -> None:
    for node in Config.load().nodes:
        if node.is_released():
            print(node.name)


def end_power_saving() -> None:
    state = State.load()
    slurm.set_options(dict.fromkeys(state.options, "") | {"ResumeTimeout": "900"})
    State(sightings=state.sightings, months=state.months).save()


COMMANDS: dict[str, Callable[..., None]] = {
    "serve": serve,
    "settle": settle,
    "keep": keep,
    "check": check,
    "wake-always-on": wake_always_on,
    "release": release,
    "released": released,
    "end-power-saving": end_power_saving,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    COMMANDS[sys.argv[1]](*sys.argv[2:])
