"""A deploy, a rollback and a removal find a host's system in the same way."""

from types import SimpleNamespace

import pytest

from labrig.apply import probe
from labrig.apply.fleet import Fleet
from labrig.apply.rollback import RollbackRun
from labrig.machine.parse import parse_probe
from labrig.removal.run import RemovalRun
from labrig.site.site import Site
from tests.unit.probes import probe_output


@pytest.mark.parametrize(
    ("kind", "options"),
    [(Fleet, {}), (RollbackRun, {"release": False}), (RemovalRun, {"with_driver": False, "force": False})],
    ids=["deploy", "rollback", "remove"],
)
def test_a_system_that_labrig_does_not_know_is_refused(folder, monkeypatch, kind, options):
    monkeypatch.setattr(probe, "probe", lambda *_: parse_probe(probe_output({"uname": "aarch64\n6.8.0"})))
    fleet = kind(Site(folder.root), ["localhost"], **options)

    with fleet.isolate_failure("localhost"):
        fleet.probe_and_plan(SimpleNamespace(name="localhost", connected=True))

    outcome = fleet.outcomes["localhost"]
    assert (outcome.status, [it.code for it in outcome.problems]) == ("refused", ["unsupported-system"])
