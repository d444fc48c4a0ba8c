"""Reading and changing Slurm's nodes, and the options of its power saving."""

import fcntl
import logging
import os
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from config import write_whole

CONF = Path("/etc/slurm/slurm.conf")
LOG = Path("/var/log/slurm/slurmctld.log")
# It starts each reason that hpc-power gives a node.
MARK = "Power saving: "
SLURMS_REASONS = ("Not responding", "Node unexpectedly rebooted", "ResumeTimeout reached", "Resumed")

# A state for `scontrol update`, and a reason. Either may be empty.
Step = tuple[str, str]
RESUME: Step = ("RESUME", "Resumed")


class SlurmError(Exception):
    pass


def run(*words: str) -> str:
    environment = os.environ | {"SLURM_TIME_FORMAT": "%s"}
    try:
        done = subprocess.run(words, env=environment, capture_output=True, timeout=60, check=False)
    except subprocess.TimeoutExpired as error:
        raise SlurmError(str(error)) from error
    if done.returncode != 0:
        raise SlurmError(f"{' '.join(words[:3])}: {(done.stderr + done.stdout).decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout)


@dataclass(frozen=True)
class SlurmNode:
    name: str
    flags: frozenset[str]  # With its base state.
    reason: str
    reason_at: int
    has_jobs: bool

    def has(self, *flags: str) -> bool:
        return not self.flags.isdisjoint(flags)

    @property
    def is_off(self) -> bool:
        return self.has("POWERED_DOWN", "POWERING_DOWN")

    @property
    def is_on(self) -> bool:
        return not self.is_off and not self.has("POWERING_UP")

    @property
    def is_out(self) -> bool:
        return self.has("DOWN", "DRAIN", "FAIL")

    @property
    def is_held(self) -> bool:
        return self.is_out and self.reason.startswith(MARK)

    @property
    def is_down_by_slurm(self) -> bool:
        return self.has("DOWN") and not self.has("DRAIN", "FAIL") and self.reason.endswith(SLURMS_REASONS)

    @property
    def given_reason(self) -> str:
        """Without what Slurm appends to it."""
        return re.sub(r"( : (reboot (issued|complete|timed out)|Not responding))+$", "", self.reason)


def read_nodes() -> dict[str, SlurmNode]:
    nodes = {}
    for record in re.split(r"^NodeName=", run("scontrol", "--all", "show", "nodes"), flags=re.MULTILINE)[1:]:
        name = record.split()[0]
        state = re.findall(r"^   State=(\S+)", record, re.MULTILINE)[0]
        stamped = re.findall(r"^   Reason=(.*) \[[^]]*@(\d+)\]$", record, re.MULTILINE)
        reason, reason_at = stamped[0] if stamped else ("", 0)
        flags = frozenset(state.replace("*", "+NOT_RESPONDING").split("+"))
        nodes[name] = SlurmNode(name, flags, reason, int(reason_at), " CPUAlloc=0 " not in record)
    return nodes


class Changes:
    """One pass's changes to nodes. Slurm overwrites a drain unseen, so each is sent only while its node is as seen."""

    def __init__(self) -> None:
        self.waiting: dict[tuple[Step, ...], list[SlurmNode]] = defaultdict(list)
        self.touched: set[str] = set()

    def add(self, node: SlurmNode, *steps: Step) -> None:
        """A node gets one change in a pass."""
        if node.name not in self.touched:
            self.touched.add(node.name)
            self.waiting[steps].append(node)

    def send(self) -> None:
        while self.waiting:
            steps, nodes = self.waiting.popitem()
            now = read_nodes()
            names = ",".join(node.name for node in nodes if now.get(node.name) == node)
            for state, reason in steps if names else ():
                # scontrol strips one pair of quotes.
                words = [f"State={state}"] * bool(state) + [f'Reason="{reason}"'] * bool(reason)
                logging.info("%s: %s", names, " ".join(words))
                try:
                    run("scontrol", "update", f"NodeName={names}", *words)
                except SlurmError as error:
                    logging.warning("%s", error)


def end_of_log() -> str:
    try:
        with LOG.open("rb") as file:
            file.seek(max(0, LOG.stat().st_size - (1 << 20)))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def logged_reasons(name: str) -> list[str]:
    """The reasons that the node was given, oldest first."""
    return re.findall(rf"update_node: node {re.escape(name)} reason set to: (.*)", end_of_log())


def was_last_drained(name: str) -> bool | None:
    """Whether the last state that someone gave the node is a drain. None where the controller's log does not tell."""
    # POWER_DOWN_ASAP logs a drain too, and then that it powers the node down.
    own = re.escape(name)
    text = re.sub(rf"drain_nodes: node {own} state set to DRAIN\n(?=.*powering down node {own}\n)", "", end_of_log())
    states = re.findall(rf"node {own} state set to (\w+)", text)
    return states[-1].startswith("DRAIN") if states else None


def jobs_on(names: str, state: str) -> list[str]:
    return run("squeue", "--all", "--noheader", f"--nodelist={names}", f"--states={state}", "--format=%i").split()


def set_options(options: dict[str, str]) -> None:
    """An empty value removes the option."""
    with open("/run/hpc-partitions.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        names = {name.lower() for name in options}
        lines = CONF.read_text(errors="surrogateescape").splitlines()
        kept = [line for line in lines if line.split("=")[0].strip().lower() not in names]
        added = [f"{name}={value}" for name, value in options.items() if value]
        write_whole(CONF, "\n".join(kept + added) + "\n")
    if list(options) == ["SuspendExcNodes"]:
        try:
            run("scontrol", "update", "SuspendExcNodes=" + options["SuspendExcNodes"])
            return
        except SlurmError:
            logging.info("This Slurm reads SuspendExcNodes only with the rest of slurm.conf.")
    try:
        run("scontrol", "reconfigure")
    except SlurmError as error:
        # A slow controller has the order all the same, and would be given it again without end.
        if "timed out" not in str(error):
            raise
