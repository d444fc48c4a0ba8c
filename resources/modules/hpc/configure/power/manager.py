"""One pass of hpc-power: it reads Slurm and the cloud, and takes the next step for each node.

Nothing depends on having seen an event, so a lost answer, a crash or a new head only takes another pass.
"""

import json
import logging
import statistics
import time

import drains
import slurm
from config import LASTING, PRIVATE, RUN, Config, Node, write_whole
from ledger import Ledger, date_of
from locks import between_renewals
from machines import CloudError, Machine, Power
from pulls import PullServer
from service import Service
from slurm import Changes, SlurmError, SlurmNode
from state import State
from switch import Switch
from switching import Switching

STATUS = RUN / "status.json"
# A file for each command that keeps nodes on: until when, and which.
LEASES = RUN / "leases"
# `hpcdeck stop` leaves it.
STOPPED = LASTING / "stopped"
NUDGE_PROGRAM = "/etc/slurm/hpc-nudge"
SECONDS_TO_STOP = 600
MOST_QUICK_PASSES = 10


def leased_nodes() -> set[str]:
    names: set[str] = set()
    for file in LEASES.glob("[!.]*"):
        lease = json.loads(file.read_text())
        if lease["until"] > time.time():
            names.update(lease["nodes"])
        else:
            file.unlink()
    return names


class Manager:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.state = State.load()
        self.switch = Switch(PRIVATE / "credential")
        self.ledger = Ledger(config, self.state)
        self.service = Service(self.state)
        self.switching = Switching(config, self.state, self.switch, self.service, PullServer(config).pulls)
        self.machines: dict[str, Machine] = {}
        self.began = time.time()
        self.last_pass = time.time()
        self.busy_passes = 0
        self.asked_cloud = 0.0
        self.heard_cloud = 0.0
        self.cloud_fault = ""
        if STOPPED.exists():
            self.ledger.note_stop()
            self.state.save()
            STOPPED.unlink()

    def run_pass(self, is_urgent: bool) -> float:
        """Returns the seconds until the next."""
        began = time.time()
        changes = Changes()
        try:
            nodes = slurm.read_nodes()
            for seen in nodes.values():
                drains.keep_drain(seen, self.state, self.last_pass, changes)
            self.last_pass = began
            changes.send()
            is_moving = self.is_moving(nodes)
            has_heard = self.look_at_cloud(0 if is_urgent or is_moving else self.config.seconds(60, 5))
            has_acted = self.tend_nodes(nodes, has_heard, changes)
        except SlurmError as error:
            # Without Slurm nobody knows where jobs run, so no machine is switched.
            logging.warning("%s", error)
            self.look_at_cloud(self.config.seconds(60, 5))
            self.save()
            self.publish(0)
            return 2
        self.publish(0 if has_acted else began)
        self.busy_passes = self.busy_passes + 1 if has_acted else 0
        # A step that Slurm refuses each time must not become a flood of calls.
        if 0 < self.busy_passes <= MOST_QUICK_PASSES:
            return 0.25
        is_awaited = time.time() - self.began < 1800 and any(node.name not in nodes for node in self.config.nodes)
        return self.config.seconds(2, 1) if is_moving or is_awaited or self.service.requeued else 5

    def is_moving(self, nodes: dict[str, SlurmNode]) -> bool:
        now = time.time()
        is_stopping = any(now - since < SECONDS_TO_STOP for since in self.switching.stopping_since.values())
        is_switching = any(seen.has("POWERING_UP", "POWER_UP", "POWERING_DOWN") for seen in nodes.values())
        return is_stopping or is_switching or bool(self.state.starts)

    def look_at_cloud(self, unless_within: float) -> bool:
        """Returns whether `machines` is newer than this pass's look at Slurm."""
        if time.time() - self.asked_cloud < unless_within:
            return False
        self.asked_cloud = time.time()
        try:
            self.machines = self.switch.machines([self.config.head, *self.config.nodes])
            self.heard_cloud = time.time()
            self.cloud_fault = ""
        except CloudError as error:
            if str(error) != self.cloud_fault:
                logging.warning("%s", error)
            self.cloud_fault = str(error)
        self.ledger.count_all(self.machines, time.time())
        return not self.cloud_fault

    def tend_nodes(self, nodes: dict[str, SlurmNode], has_heard: bool, changes: Changes) -> bool:
        """Returns whether it has done anything."""
        leased = leased_nodes()
        sleepers = {node.name for node in self.config.nodes if node.is_released() and node.name not in leased}
        is_budget_spent = self.ledger.is_budget_spent(time.time())
        for node in self.config.nodes:
            seen, machine = nodes.get(node.name), self.machines.get(node.name)
            if seen:
                self.service.notice_resume(node, seen)
            if has_heard:
                self.switching.tend(node, seen, machine, node.name not in sleepers, changes)
            if seen:
                is_off = has_heard and machine is not None and machine.power == Power.OFF
                self.service.tend(node, seen, is_off, is_budget_spent, changes)
        self.save()
        has_ordered = self.switching.send_orders()
        changes.send()
        self.service.hasten_requeued_jobs()
        has_set_options = self.set_options(sorted(nodes.keys() - sleepers))
        return has_ordered or has_set_options or bool(changes.touched)

    def set_options(self, kept_on: list[str]) -> bool:
        """Slurm 22.05 excludes only the nodes that it knows at that moment, so the list follows those."""
        wanted = {
            "ResumeProgram": NUDGE_PROGRAM,
            "SuspendProgram": NUDGE_PROGRAM,
            "ResumeFailProgram": NUDGE_PROGRAM,
            "SuspendTime": str(max(5, round(self.config.idle_minutes * 60))),
            "SuspendTimeout": str(self.config.seconds(120, 10)),
            "ResumeTimeout": "9000",
            "SuspendRate": "0",
            "ResumeRate": "0",
            "SuspendExcNodes": ",".join(kept_on),
        }
        changed = {name: value for name, value in wanted.items() if self.state.options.get(name) != value}
        if changed:
            # Reading slurm.conf again would open the partitions that a renewal has closed.
            with between_renewals(waits=False) as is_free:
                if is_free:
                    slurm.set_options(changed)
                    self.state.options = wanted
        return bool(changed)

    def save(self) -> None:
        """A full disk must not keep machines on."""
        try:
            self.state.save()
        except OSError as error:
            logging.warning("The state is not saved: %s", error)

    def trouble_of(self, node: Node) -> str:
        machine = self.machines.get(node.name)
        since = self.switching.stopping_since.get(node.name)
        if machine is None:
            return "its machine is gone" if self.heard_cloud else ""
        if machine.power == Power.FAILED:
            return f"its machine has the status {machine.status}, and cannot be switched"
        if since is not None and time.time() - since > SECONDS_TO_STOP:
            return f"its machine should be off, and is still {machine.status}"
        return ""

    def publish(self, settled_at: float) -> None:
        """For hpcdeck. `settled_at` is when a pass began that found nothing to do."""
        now = time.time()
        month = self.ledger.month_of(date_of(now))
        start_seconds = {group: statistics.median(times) for group, times in self.state.start_seconds.items()}
        status = {
            "at": int(now),
            "settled_at": settled_at,
            "heard_cloud_at": int(self.heard_cloud or self.began),
            "cloud_fault": self.cloud_fault or next(iter(self.switching.faults.values()), ""),
            "troubles": {node.name: trouble for node in self.config.nodes if (trouble := self.trouble_of(node))},
            "currency": self.config.currency,
            "budget": self.config.budget,
            "spent": self.ledger.spent(now),
            "forecast": self.ledger.forecast(now),
            "saved": month["saved"],
            "node_hours": sum(month["seconds_on"].values()) / 3600,
            "per_hour": self.ledger.price_now(self.machines) if self.heard_cloud else None,
            "groups": {
                node.group: {"per_hour": node.price_on, "start_seconds": round(start_seconds.get(node.group, 0))}
                for node in self.config.nodes
            },
        }
        write_whole(STATUS, json.dumps(status))
