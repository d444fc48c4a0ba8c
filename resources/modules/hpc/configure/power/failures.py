"""After a start has failed, what rests for a while and what is halted until the operator has looked."""

import time

from config import Node
from slurm import MARK
from state import State

MOST_FAILURES = 3
REST_OF_FLAVOR = 600
REST_OF_NODE = 30
HALTED = f"{MARK}starts are halted after {MOST_FAILURES} failures in a row"


def counters_of(node: Node) -> dict[str, str]:
    """Each with what it counts for. A new machine, or new software, gets a fresh start."""
    return {f"node {node.name}": f"{node.id} {node.version}", f"group {node.group}": node.version}


def rests_of(node: Node) -> list[str]:
    return [f"node {node.name}", f"flavor {node.flavor}"]


def note_failure(node: Node, began: float, state: State) -> None:
    now = time.time()
    for key, version in counters_of(node).items():
        before = state.failures.get(key)
        if before is None or before["version"] != version:
            state.failures[key] = {"count": 1, "last": now, "version": version}
        # The nodes that were started together are one failure of their group.
        elif began > before["last"]:
            state.failures[key] = {"count": before["count"] + 1, "last": now, "version": version}
    state.rests[f"node {node.name}"] = {"until": now + REST_OF_NODE, "why": "it did not start"}


def note_no_room(node: Node, lack: str, state: State) -> None:
    why = f"no {lack} for {node.flavor}"
    state.rests[f"flavor {node.flavor}"] = {"until": time.time() + REST_OF_FLAVOR, "why": why}


def forget_failures(node: Node, state: State) -> None:
    for key in counters_of(node):
        state.failures.pop(key, None)


def end_rests(node: Node, state: State) -> None:
    for key in rests_of(node):
        state.rests.pop(key, None)


def reason_not_to_start(node: Node, state: State) -> str:
    for key, version in counters_of(node).items():
        failures = state.failures.get(key)
        if failures and failures["version"] == version and failures["count"] >= MOST_FAILURES:
            return HALTED
    for key in rests_of(node):
        if (rest := state.rests.get(key)) and rest["until"] > time.time():
            return f"{MARK}{rest['why']}, next try {time.strftime('%H:%M', time.gmtime(rest['until']))} UTC"
    return ""
