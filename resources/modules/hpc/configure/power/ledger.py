"""The time that each machine was on, and what the cluster has cost, by the months of UTC."""

import calendar
import time
from collections.abc import Iterator

from config import Config, Node
from machines import Machine
from state import Month, State

DAY = 86_400
MONTHS_KEPT = 13
# The id under which all that is no machine is counted.
FIXED = "fixed"


def date_of(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


def month_around(moment: float) -> tuple[float, float]:
    year, month = time.gmtime(moment)[:2]
    start = calendar.timegm((year, month, 1, 0, 0, 0))
    return start, start + calendar.monthrange(year, month)[1] * DAY


def by_day(start: float, end: float) -> Iterator[tuple[str, float]]:
    while start < end:
        until = min(end, (start // DAY + 1) * DAY)
        yield date_of(start), until - start
        start = until


class Ledger:
    def __init__(self, config: Config, state: State) -> None:
        self.config = config
        self.state = state

    def month_of(self, date: str) -> Month:
        months = self.state.months
        if date[:7] not in months:
            for old in sorted(months)[: 1 - MONTHS_KEPT]:
                del months[old]
        return months.setdefault(date[:7], {"days": {}, "seconds_on": {}, "saved": 0})

    def charge(self, node: Node, start: float, end: float, is_on: bool) -> None:
        for date, seconds in by_day(start, end):
            month = self.month_of(date)
            price = node.price_on if is_on else node.price_off
            month["days"][date] = month["days"].get(date, 0) + price * seconds / 3600
            if is_on and node.group:
                month["seconds_on"][node.name] = month["seconds_on"].get(node.name, 0) + seconds
            elif node.is_elastic:
                month["saved"] += (node.price_on - node.price_off) * seconds / 3600

    def count(self, node: Node, machine: Machine, now: float) -> None:
        """A machine is seen only now and then. What it did in between is the likeliest guess."""
        first = max(month_around(now)[0], machine.since)
        before = self.state.sightings.get(node.id, {"time": first, "is_billed": machine.is_billed})
        last = min(before["time"], now)
        start = self.state.starts.get(node.name)
        if not machine.is_billed:
            turned = (last + now) / 2 if before["is_billed"] else last
        elif before["is_billed"]:
            turned = machine.since
        elif start and start["ordered_at"] >= last:
            turned = start["ordered_at"]
        else:
            turned = max((last + now) / 2, now - 120)
        turned = min(max(turned, last), now)
        self.charge(node, last, turned, not machine.is_billed)
        self.charge(node, turned, now, machine.is_billed)
        self.state.sightings[node.id] = {"time": now, "is_billed": machine.is_billed}

    def count_all(self, machines: dict[str, Machine], now: float) -> None:
        nodes = [self.config.head, *self.config.nodes]
        for node in nodes:
            if node.name in machines:
                self.count(node, machines[node.name], now)
        if head := machines.get(self.config.head.name):
            first = max(month_around(now)[0], head.since)
            since = self.state.sightings[FIXED]["time"] if FIXED in self.state.sightings else first
            self.charge(Node(FIXED, FIXED, self.config.fixed_price), since, now, True)
            self.state.sightings[FIXED] = {"time": now, "is_billed": True}
        for gone in self.state.sightings.keys() - {node.id for node in nodes} - {FIXED}:
            del self.state.sightings[gone]

    def note_stop(self) -> None:
        """All machines have been off since they were last seen."""
        for sighting in self.state.sightings.values():
            sighting["is_billed"] = False

    def spent(self, now: float) -> float:
        return sum(self.month_of(date_of(now))["days"].values())

    def is_budget_spent(self, now: float) -> bool:
        return self.config.budget is not None and self.spent(now) >= self.config.budget

    def forecast(self, now: float) -> float | None:
        """For the whole month, at the pace of the last seven whole days. The first day of all is only a part of one."""
        days = {date: amount for month in self.state.months.values() for date, amount in month["days"].items()}
        recent = [days[date] for date in sorted(days)[1:] if date_of(now - 7 * DAY) <= date < date_of(now)]
        if not recent:
            return None
        return self.spent(now) + sum(recent) / len(recent) * (month_around(now)[1] - now) / DAY

    def price_now(self, machines: dict[str, Machine]) -> float:
        nodes = [node for node in (self.config.head, *self.config.nodes) if node.name in machines]
        prices = [node.price_on if machines[node.name].is_billed else node.price_off for node in nodes]
        return self.config.fixed_price + sum(prices)
