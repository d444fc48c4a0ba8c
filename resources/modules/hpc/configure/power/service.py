"""Takes nodes out of service while they must get no job, and puts them back."""

import logging
import time

import failures
import slurm
from config import Node
from slurm import MARK, RESUME, Changes, SlurmError, SlurmNode
from state import State

BUDGET_SPENT = MARK + "the budget is spent"
LOST = MARK + "it has stopped answering"
# Slurm tries for ten seconds to tell a node that a run has ended. Should that reach the job's next run, it hangs.
SECONDS_OF_STRAY_KILL = 15


class Service:
    def __init__(self, state: State) -> None:
        self.state = state
        self.requeued: dict[str, float] = {}
        self.silent_since: dict[str, float] = {}

    def take_down(self, node: SlurmNode, reason: str, changes: Changes) -> None:
        """Slurm requeues its jobs, and powers it down. A reason of the operator's stays."""
        if node.has("POWERING_UP") and node.has_jobs:
            self.requeued |= dict.fromkeys(slurm.jobs_on(node.name, "CONFIGURING"), time.time())
        steps = [] if node.is_off else [("POWER_DOWN", "")]
        if not node.has("DOWN") or node.is_down_by_slurm:
            if node.name not in self.state.downed:
                self.state.downed.append(node.name)
            drain = self.state.drains.get(node.name)
            steps.insert(0, ("DOWN", drain["reason"] if drain else reason))
        changes.add(node, *steps)

    def hasten_requeued_jobs(self) -> None:
        """Slurm holds a requeued job for two minutes, for its processes to end. These had none."""
        for job, since in list(self.requeued.items()):
            waited = time.time() - since
            if waited < SECONDS_OF_STRAY_KILL:
                continue
            try:
                is_pending = slurm.run("squeue", "--noheader", f"--jobs={job}", "--format=%T").strip() == "PENDING"
                if is_pending:
                    slurm.run("scontrol", "update", f"JobId={job}", "StartTime=now")
            except SlurmError as error:
                logging.info("%s", error)
                is_pending = True
            if is_pending or waited > 60:
                del self.requeued[job]

    def notice_resume(self, node: Node, seen: SlurmNode) -> None:
        """The operator's resume of a node that is held means that it is to be tried again."""
        state = self.state
        if not seen.has("DOWN") and node.name in state.downed:
            state.downed.remove(node.name)
        if seen.is_held:
            state.held[node.name] = seen.given_reason
        elif state.held.pop(node.name, None) == failures.reason_not_to_start(node, state) and not seen.is_out:
            failures.forget_failures(node, state)
            failures.end_rests(node, state)

    def tend(self, node: Node, seen: SlurmNode, is_machine_off: bool, is_budget_spent: bool, changes: Changes) -> None:
        is_downed = node.name in self.state.downed
        hold = failures.reason_not_to_start(node, self.state) if seen.is_off or is_downed else ""
        hold = hold or (BUDGET_SPENT if node.is_elastic and is_budget_spent else "")
        has_gone_off = seen.is_off and is_machine_off

        if is_downed and not seen.is_off:
            if not seen.has("POWER_DOWN"):
                changes.add(seen, ("POWER_DOWN", ""))
        elif seen.is_held:
            if hold and hold != seen.given_reason:
                changes.add(seen, ("", hold))
            elif not hold and (has_gone_off or not seen.is_off):
                changes.add(seen, RESUME)
        elif seen.is_out:
            if is_downed and seen.has("DRAIN") and has_gone_off:
                changes.add(seen, RESUME, ("DRAIN", seen.given_reason))
        elif hold:
            # A drain would end the jobs that wait for it to boot.
            if seen.is_on or not seen.has_jobs:
                changes.add(seen, ("DRAIN", hold))
        elif seen.has("POWERING_DOWN") and is_machine_off:
            # Slurm would wait for SuspendTimeout.
            changes.add(seen, RESUME)
        else:
            self.clear_silence(seen, changes)

    def clear_silence(self, node: SlurmNode, changes: Changes) -> None:
        """A resume marks a node that is off as not responding.

        Once Slurm has read its configuration again, it gives such a node no job. Only powering down clears the mark.
        """
        if not {"POWERED_DOWN", "NOT_RESPONDING"} <= node.flags or node.has_jobs or node.has("POWER_UP", "POWER_DOWN"):
            self.silent_since.pop(node.name, None)
        # The jobs that have waited for the resume go first.
        elif time.time() - self.silent_since.setdefault(node.name, time.time()) > 5:
            del self.silent_since[node.name]
            changes.add(node, ("POWER_DOWN", ""))
