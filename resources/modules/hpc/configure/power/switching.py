"""Makes each machine follow what Slurm wants of its node."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import failures
from config import ASLEEP, LOGS, Config, Node, write_whole
from locks import between_renewals
from machines import CloudError, Machine, NoRoom, Power, Refused
from pulls import Pull
from service import LOST, Service
from slurm import Changes, SlurmNode
from state import Start, State
from switch import Switch

# A cloud with no free host takes an order, and drops it.
MOST_ORDERS = 2
SECONDS_UNKNOWN_TO_SLURM = 1800
STARTS_REMEMBERED = 9


class Switching:
    def __init__(self, config: Config, state: State, switch: Switch, service: Service, pulls: dict[str, Pull]) -> None:
        self.state = state
        self.switch = switch
        self.service = service
        self.pulls = pulls
        self.patience = config.seconds(15, 3)
        self.time_to_boot = config.seconds(900, 180)
        self.orders: list[Callable[[], None]] = []
        self.refusals: dict[str, Refused] = {}
        # For each machine that should be off and is not: since when, and when it was last told.
        self.stopping_since: dict[str, float] = {}
        self.told_to_stop: dict[str, float] = {}
        self.unknown_since: dict[str, float] = {}
        self.faults: dict[str, str] = {}

    def tend(
        self, node: Node, seen: SlurmNode | None, machine: Machine | None, must_be_on: bool, changes: Changes
    ) -> None:
        power = machine.power if machine else None
        if power in (Power.OFF, None) or (seen and seen.is_on):
            self.stopping_since.pop(node.name, None)
            self.told_to_stop.pop(node.name, None)
        if seen is None:
            self.tend_unknown(node, power)
            return
        self.unknown_since.pop(node.name, None)
        if seen.has("POWERING_UP") and not seen.has("DOWN"):
            self.start(node, seen, machine, changes)
            return
        self.end_start(node, seen)
        if seen.is_down_by_slurm and node.is_released() and (seen.is_off or seen.reason.endswith("Not responding")):
            self.service.take_down(seen, LOST, changes)
        if seen.is_off:
            self.tend_off(node, seen, power, must_be_on, changes)
        elif node.is_released() and not seen.has("POWER_DOWN") and node.name not in self.state.downed:
            if power in (Power.OFF, Power.HALTED, Power.FAILED):
                self.service.take_down(seen, LOST, changes)
            elif node.is_asleep():
                # It was not switched off as it should have been, and may have missed a renewal.
                changes.add(seen, ("POWER_DOWN_ASAP", ""))

    def tend_unknown(self, node: Node, power: Power | None) -> None:
        """A node is unknown for a moment while it is removed."""
        since = self.unknown_since.setdefault(node.name, time.time())
        if node.is_released() and time.time() - since > SECONDS_UNKNOWN_TO_SLURM:
            self.stop(node, power)

    def tend_off(self, node: Node, seen: SlurmNode, power: Power | None, must_be_on: bool, changes: Changes) -> None:
        # Any other may be a new machine that is being set up, under the name of one that was off.
        if seen.has("POWERING_DOWN") or node.is_released() or node.is_asleep():
            self.stop(node, power)
        is_ready = power == Power.OFF and not seen.has("POWERING_DOWN", "POWER_UP")
        is_free = node.name not in self.state.downed and not failures.reason_not_to_start(node, self.state)
        if must_be_on and is_ready and is_free:
            changes.add(seen, ("POWER_UP", ""))

    def stop(self, node: Node, power: Power | None) -> None:
        if node.is_released() and not node.is_asleep():
            with between_renewals(waits=False) as is_free:
                if not is_free:
                    return
                write_whole(ASLEEP / node.name, node.id)
                Path("/etc/hpc/behind", node.name).unlink(missing_ok=True)
        if power in (Power.OFF, None):
            return
        now = time.time()
        self.stopping_since.setdefault(node.name, now)
        if power in (Power.ON, Power.HALTED) and now - self.told_to_stop.get(node.name, 0) > self.patience:
            self.told_to_stop[node.name] = now
            self.order(node, "off", lambda: self.switch.switch_off(node))

    def start(self, node: Node, seen: SlurmNode, machine: Machine | None, changes: Changes) -> None:
        now = time.time()
        start = self.state.starts.setdefault(
            node.name, {"began": now, "ordered_at": 0, "orders_taken": 0, "was_on": False}
        )
        power = machine.power if machine else None
        is_due = power == Power.OFF and now - start["ordered_at"] > self.patience
        refusal = self.refusals.pop(node.name, None)
        if is_due and start["orders_taken"] >= MOST_ORDERS and not start["was_on"]:
            refusal = NoRoom("capacity")

        if isinstance(refusal, NoRoom):
            failures.note_no_room(node, str(refusal), self.state)
            self.give_up(node, seen, changes)
        elif cause := str(refusal or self.cause_of_failure(node, start, machine)):
            self.note_failure(node, start, cause)
            self.give_up(node, seen, changes)
        elif not start["ordered_at"] and power != Power.OFF:
            # Slurm takes only a node that has booted since it asked.
            self.stop(node, power)
        elif power == Power.ON:
            start["was_on"] = True
        elif is_due:
            start["ordered_at"] = now
            self.order(node, "on", lambda: self.switch_on(node, start))

    def switch_on(self, node: Node, start: Start) -> None:
        try:
            start["orders_taken"] += self.switch.switch_on(node)
        except Refused as refusal:
            self.refusals[node.name] = refusal

    def cause_of_failure(self, node: Node, start: Start, machine: Machine | None) -> str:
        pull = self.pulls.get(node.name)
        if pull is None or pull.time < start["began"]:
            pull = Pull(start["began"])
        if machine is None:
            return "Its machine does not exist."
        has_ended = machine.power == Power.HALTED and start["ordered_at"]
        if machine.power == Power.FAILED or has_ended or (machine.power == Power.OFF and start["was_on"]):
            return f"The status of its machine is {machine.status}."
        if pull.failure:
            return "It could not catch up with the head:\n" + pull.failure
        # Software may take hours, and Slurm's ResumeTimeout is the limit for that.
        if pull.sent != "update" and time.time() - pull.time > self.time_to_boot:
            missing = "its slurmd has not registered" if pull.sent else "it has not called the head"
            return f"After {self.time_to_boot:.0f} s, {missing}. The status of its machine is {machine.status}."
        return ""

    def note_failure(self, node: Node, start: Start, cause: str) -> None:
        logging.warning("%s did not start. %s", node.name, cause.splitlines()[0])
        failures.note_failure(node, start["began"], self.state)
        try:
            console = self.switch.console(node)
        except CloudError as error:
            console = str(error)
        when = time.strftime("%F %T UTC", time.gmtime())
        write_whole(LOGS / f"{node.name}.log", f"{when}: {node.name} did not start. {cause}\n\n{console}\n", 0o600)

    def give_up(self, node: Node, seen: SlurmNode, changes: Changes) -> None:
        del self.state.starts[node.name]
        self.service.take_down(seen, failures.reason_not_to_start(node, self.state), changes)

    def end_start(self, node: Node, seen: SlurmNode) -> None:
        self.refusals.pop(node.name, None)
        start = self.state.starts.pop(node.name, None)
        if start and seen.is_on and not seen.has("DOWN", "POWER_DOWN"):
            failures.forget_failures(node, self.state)
            earlier = self.state.start_seconds.get(node.group, [])
            self.state.start_seconds[node.group] = [*earlier, time.time() - start["began"]][-STARTS_REMEMBERED:]
        elif start and seen.reason == "ResumeTimeout reached":
            self.note_failure(node, start, "Slurm's ResumeTimeout has run out.")

    def order(self, node: Node, goal: str, work: Callable[[], None]) -> None:
        def carry_out() -> None:
            logging.info("Switching %s %s.", node.name, goal)
            try:
                work()
                self.faults.pop(node.name, None)
            except CloudError as error:
                logging.warning("%s", error)
                self.faults[node.name] = str(error)

        self.orders.append(carry_out)

    def send_orders(self) -> bool:
        """Returns whether there were any."""
        orders, self.orders = self.orders, []
        with ThreadPoolExecutor(max_workers=16) as pool:
            for sent in [pool.submit(order) for order in orders]:
                sent.result()
        return bool(orders)
