"""The testinfra checks of a site's hosts. `labrig verify` runs them, and so can plain pytest, in the site:

    pytest --pyargs labrig.verify.checks

There, LABRIG_INVENTORY and LABRIG_LIMIT take the place of `-i` and `--limit`.
"""

import os
from pathlib import Path

import pytest

from labrig.errors import ExitCode, InputError
from labrig.site.site import Site
from labrig.verify.verification import Subject, Verification

VERIFICATION = pytest.StashKey[Verification]()


def _verification(config: pytest.Config) -> Verification:
    if VERIFICATION not in config.stash:
        try:
            site = Site(Path.cwd())
            hosts = site.select(os.environ.get("LABRIG_LIMIT", "").split())
            site.check(hosts)
        except InputError as error:
            pytest.exit(str(error), ExitCode.BAD_INPUT)
        config.stash[VERIFICATION] = Verification(site, hosts)
    return config.stash[VERIFICATION]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    run = _verification(metafunc.config)
    if "subject" in metafunc.fixturenames:
        metafunc.parametrize("subject", run.subjects(), ids="/".join)
    if "name" in metafunc.fixturenames:
        metafunc.parametrize("name", list(run.hosts))


@pytest.fixture(scope="session")
def verification(request: pytest.FixtureRequest) -> Verification:
    run = _verification(request.config)
    parameters = [item.callspec.params for item in request.session.items if hasattr(item, "callspec")]
    run.start(
        list(dict.fromkeys(params["subject"] for params in parameters if isinstance(params.get("subject"), Subject)))
    )
    return run


def test_host_matches_its_plan(verification: Verification, name: str) -> None:
    problems = [problem.message for problem in verification.hosts[name].problems if problem.needs_action]
    assert not problems, "\n".join(problems)


def test_component_passes_its_proof(verification: Verification, subject: Subject) -> None:
    failed = [check for check in verification.checks(subject) if not check["passed"]]
    if failed and all(check["deferred"] for check in failed):
        pytest.skip(failed[0]["message"])
    assert not failed, "\n".join(f"{check['name']}: {check['message']}" for check in failed)


def test_launchers_can_be_run(verification: Verification, name: str) -> None:
    assert verification.hosts[name].unusable_launchers() == []
