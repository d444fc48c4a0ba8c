"""What a provider's switch.py tells of its machines.

Its class Switch has these methods, each of which may raise CloudError:
  machines(nodes)    the Machine of each node that has one, by name
  switch_on(node)    whether the order was taken; it is not while the machine is busy with another
  switch_off(node)
  console(node)      what the machine has printed, for the log of a failed start
"""

from dataclasses import dataclass
from enum import Enum


class Power(Enum):
    ON = "on"
    HALTED = "halted"  # It does not run, and was not switched off.
    OFF = "off"
    CHANGING = "changing"
    FAILED = "failed"


@dataclass(frozen=True)
class Machine:
    power: Power
    status: str  # In the cloud's own words.
    is_billed: bool
    since: float  # It was not billed before this time, as far as the cloud tells.


class CloudError(Exception):
    """Trying again may help."""


class Refused(CloudError):
    """It will not."""


class NoRoom(Refused):
    """Its text is what the cloud lacks: "capacity" or "quota"."""
