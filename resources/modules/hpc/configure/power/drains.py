"""Keeps the operator's drains through a power cycle.

Slurm clears a drain when it is asked to power a node down, and at ResumeTimeout. Slurm 22.05 also drops the reason of
a drained node that powers up.
"""

import slurm
from slurm import Changes, SlurmNode
from state import Drain, State


def is_operators(reason: str) -> bool:
    return reason not in ("", "POWER_DOWN_ASAP", *slurm.SLURMS_REASONS) and not reason.startswith(slurm.MARK)


def cleared_drain(node: SlurmNode, noted: Drain | None, state: State, last_look: float) -> str:
    """The reason of the drain that Slurm has just taken from a node, if it has."""
    if noted and (node.reason == "ResumeTimeout reached" or (node.name in state.downed and node.has("DOWN"))):
        return noted["reason"]
    # A resume ends POWERING_DOWN, so it cannot have been that.
    has_just_gone = node.has("POWERING_DOWN") or (node.is_off and (noted is not None and noted["was_on"]))
    is_new = node.reason_at >= int(last_look)
    if not has_just_gone or not is_operators(node.given_reason) or not (noted or is_new):
        return ""
    # A drain, or a resume, may have come and gone between two looks.
    logged = slurm.was_last_drained(node.name)
    return node.given_reason if (bool(noted) if logged is None else logged) else ""


def dropped_reason(node: SlurmNode, noted: Drain | None) -> str:
    """A node may be drained and powered up between two looks. Then only the controller's log has the reason."""
    if noted:
        return noted["reason"]
    reasons = [reason for reason in slurm.logged_reasons(node.name) if is_operators(reason)]
    return reasons[-1] if reasons and slurm.was_last_drained(node.name) else ""


def keep_drain(node: SlurmNode, state: State, last_look: float, changes: Changes) -> None:
    noted = state.drains.get(node.name)
    if not node.has("DRAIN"):
        if reason := cleared_drain(node, noted, state, last_look):
            state.drains[node.name] = {"reason": reason, "was_on": True}
            changes.add(node, ("DRAIN", reason))
        else:
            state.drains.pop(node.name, None)
    elif not node.reason and (reason := dropped_reason(node, noted)):
        state.drains[node.name] = noted or {"reason": reason, "was_on": not node.is_off}
        changes.add(node, ("", reason))
    elif not is_operators(node.given_reason):
        state.drains.pop(node.name, None)
    # With POWER_DOWN it may be the drain of POWER_DOWN_ASAP, which is meant to go.
    elif noted or not node.has("POWER_DOWN") or slurm.was_last_drained(node.name):
        state.drains[node.name] = {"reason": node.given_reason, "was_on": not node.is_off}
