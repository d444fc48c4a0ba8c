"""The head's count of what a cluster costs, over days and months that a test on a cluster cannot wait for."""

import calendar
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "resources/modules/hpc/configure/power"))

from config import Config, Node  # noqa: E402
from ledger import Ledger  # noqa: E402
from machines import Machine, Power  # noqa: E402
from state import State  # noqa: E402

HOUR = 3600
DAY = 24 * HOUR
NEW_YEAR = calendar.timegm((2027, 1, 1, 0, 0, 0))


class LedgerTest(unittest.TestCase):
    """An hour costs 1 for the head and 0.5 for the rest. The node adds 10 while it is on, and 0.25 while it is off."""

    def setUp(self):
        node = Node("n1", "id1", price_on=10, price_off=0.25, group="g", is_elastic=True)
        self.state = State()
        self.ledger = Ledger(Config(Node("head", "id0", 1), [node], 10, 30, "EUR", 0.5, True), self.state)

    def look(self, now, is_on, made=NEW_YEAR - 3 * HOUR):
        node = Machine(Power.ON if is_on else Power.OFF, "", is_on, made)
        self.ledger.count_all({"head": Machine(Power.ON, "", True, made), "n1": node}, now)

    def test_the_time_before_the_first_look_counts(self):
        self.look(NEW_YEAR - HOUR, True)
        self.assertAlmostEqual(self.ledger.spent(NEW_YEAR - HOUR), 23)

    def test_a_month_begins_at_midnight_of_utc(self):
        self.look(NEW_YEAR - 1, True)
        self.assertTrue(self.ledger.is_budget_spent(NEW_YEAR - 1))
        self.look(NEW_YEAR + HOUR, True)
        self.assertAlmostEqual(self.ledger.spent(NEW_YEAR + HOUR), 11.5)
        self.assertFalse(self.ledger.is_budget_spent(NEW_YEAR + HOUR))
        self.assertAlmostEqual(self.state.months["2026-12"]["seconds_on"]["n1"], 3 * HOUR)

    def test_a_node_that_is_off_costs_its_disk_and_saves_the_rest(self):
        self.look(NEW_YEAR, False)
        self.look(NEW_YEAR + 4 * HOUR, False)
        self.assertAlmostEqual(self.ledger.spent(NEW_YEAR), 7)
        self.assertAlmostEqual(self.state.months["2027-01"]["saved"], 39)

    def test_a_head_that_was_down_counts_the_nodes_that_stayed_on(self):
        self.look(NEW_YEAR, True)
        self.look(NEW_YEAR + 2 * DAY, True)
        self.assertAlmostEqual(self.ledger.spent(NEW_YEAR), 48 * 11.5)

    def test_a_stop_costs_only_what_is_no_machine(self):
        self.look(NEW_YEAR, True)
        self.ledger.note_stop()
        self.look(NEW_YEAR + 2 * DAY, False)
        self.assertAlmostEqual(self.ledger.spent(NEW_YEAR), 48 * 0.75, delta=0.1)

    def test_the_forecast_goes_by_whole_days(self):
        self.look(NEW_YEAR + HOUR, False)
        self.assertIsNone(self.ledger.forecast(NEW_YEAR + HOUR))
        self.look(NEW_YEAR + 3.5 * DAY, False)
        self.assertAlmostEqual(self.ledger.forecast(NEW_YEAR + 3.5 * DAY), 31 * 24 * 1.75)


unittest.main()
