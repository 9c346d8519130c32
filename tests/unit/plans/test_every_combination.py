"""For any machine, the planner gives a refusal with a remedy or a plan that breaks no rule."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from labrig.catalogue import Catalogue, cards
from labrig.component.context import RunState
from labrig.machine.described import described_machine
from labrig.output.documents import plan_of
from labrig.plan.planner import Planner
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site
from tests.sites import REPOSITORY
from tests.unit.rules import check_plan

CATALOGUE = Catalogue.load(REPOSITORY)
SYSTEMS = [row["names"][0] for row in CATALOGUE.rows("systems")]
TORCH = ["auto", *dict.fromkeys(row["version"] for row in CATALOGUE.rows("torch"))]
# The planner knows a card only by its target.
ONE_OF_EACH_TARGET = list({(pci[:4], target): pci for pci, (target, _) in cards().items()}.values())
DRIVERS = [None, None, None, "470.256.02", "535.261.03", "570.124.06", "580.95.05", "620.70.06"]


@pytest.fixture
def outcome(folder):
    site = Site(folder.root)
    planner, defaults = Planner(site.root, site.catalogue, site.tasks, site.lock), site.settings("ws", described={})

    def outcome(system, pci, driver=None, torch="auto"):
        machine = described_machine({"os": system, "pci": pci, "driver": driver}, site.catalogue)
        settings = replace(defaults, values=defaults.values | {"torch_version": torch})
        planned = plan_of(Outcome(planner.plan(machine, settings, {}, RunState())))
        try:
            if planned["status"] == "refused":
                assert all(planned["problems"][0].values())
            else:
                check_plan(planned, system)
        except AssertionError as error:
            raise AssertionError(f"{system} {pci} {driver} torch {torch}: {planned}") from error
        return planned["status"]

    return outcome


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_gpu_target_with_every_torch_gets_a_valid_plan_or_a_refusal(outcome, system):
    rng = random.Random(system)
    statuses = Counter(
        outcome(system, [pci], rng.choice(DRIVERS), torch) for pci in ONE_OF_EACH_TARGET for torch in TORCH
    )
    assert statuses["changes"] > statuses["refused"] > 0


def test_every_card_is_provisioned_or_refused_as_old(outcome):
    for pci, (target, _) in cards().items():
        assert outcome("ubuntu-24.04", [pci]) == ("refused" if target == "legacy" else "changes"), pci


def test_mixed_cards_get_a_valid_plan_or_a_refusal(outcome):
    rng = random.Random(0)
    statuses = Counter(
        outcome(
            rng.choice(SYSTEMS),
            rng.choices(ONE_OF_EACH_TARGET, k=rng.randint(2, 3)),
            rng.choice(DRIVERS),
            rng.choice(TORCH),
        )
        for _ in range(600)
    )
    assert min(statuses["changes"], statuses["refused"]) > 100
