"""A host can print anything. Bad output fails the host with a clear message, and is escaped in terminals and HTML."""

import json
import re
import shutil
from datetime import datetime
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from labrig.component.context import RunState
from labrig.errors import ExitCode, HostError
from labrig.fetch.resolving import Resolver
from labrig.machine.parse import parse_probe
from labrig.output import records, report, results, status
from labrig.output.plans import show_plans
from labrig.plan.planner import Planner
from labrig.schedule.outcome import Outcome
from labrig.site.site import Site
from labrig.transport.powershell import read_answer
from tests.compatibility.stored import HERE, STATE_FILE_SAMPLES, probed
from tests.properties import seeded
from tests.unit.plans.test_windows_plans import WINDOWS, display
from tests.unit.probes import probe_output

SMI = "00000000:01:00.0, 0x268410DE, 8.9, 580.95.05, GPU-a, {}"
INSTALLED = probed(HERE / "samples/9741a8e")
WITH_STATE_FILES = probed(STATE_FILE_SAMPLES[0])
RECORD = json.loads(INSTALLED["record default/python"])
PC = WINDOWS | display("10DE&DEV_2684", "nvlddmkm", 1, "32.0.15.8278") | {"nvidia-smi": SMI.format("RTX 4090")}
PC |= {"disks": f"C:={500 << 30}", "msvc C:\\VS": "14.44.35207", "vc-runtime": "v14.44.35211.00"}
PC |= {"python C:\\Python\\python.exe": "3.12.7\nTrue", "cuda C:\\CUDA": "release 13.0, V13.0.88"}
RADEON_PC = WINDOWS | display("1002&DEV_744C", "amdwddmg", 3) | display("1002&DEV_164E", "amdwddmg", 9)
LINUX = [case["probe"] for case in yaml.safe_load((Path(__file__).parents[1] / "machines.yml").read_text()).values()]
PROBES = {"Linux": [*LINUX, *[INSTALLED | {"hold": ""}] * 5], "Windows": [PC, RADEON_PC]}

WORDS = [
    "",
    "0",
    "-1",
    "1,5",
    "9" * 30,
    "9" * 5000,
    "١٢",
    "²",
    "1..2",
    "N/A",
    "Zugriff verweigert",
    "\ufffd",
    "..",
    "|",
]
WORDS += ["\n", "\n@@pci\n", "\n@@root /opt/labrig\n", "\n@@windows\n", "\x1b[2J", "\0", "[/red]"]
JSON_VALUES = [None, True, -1, 2, 1e300, "", "x", "../x", "a\n--index-url x", "\x1b[2J\ud800", [], [[]], {}, {"a": []}]


@pytest.fixture
def plan_and_show(folder, capsys):
    """Return a function that passes probe output through the code of `plan`, `status`, a deploy and `report`."""
    shutil.copytree(HERE / "small_site", folder.root, dirs_exist_ok=True)
    folder.settings(units_version="4.11.0")
    site = Site(folder.root)
    planner, settings = Planner(site.root, site.catalogue, site.tasks, site.lock), site.settings("localhost")
    sources = Resolver(site, network=False).sources(settings)

    def plan_and_show(output):
        machines = {}
        try:
            machines["ws"] = parse_probe(output)
            outcome = Outcome(planner.plan(machines["ws"], settings, sources, RunState()))
        except HostError as error:
            outcome = Outcome(stopped="failed", failure=error)
        show_plans({"ws": outcome})
        results.show_results({"ws": outcome}, interrupted=False)
        status.show({"ws": status.status_of(outcome, machines.get("ws"))})
        page = report.page(records.of_run({"ws": outcome}, machines, datetime.now().astimezone(), ExitCode.OK), {})
        shown = "".join(capsys.readouterr())
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", shown)
        return outcome, shown, page

    return plan_and_show


@pytest.mark.parametrize("system", PROBES)
@seeded(80)
@given(data=st.data())
def test_randomly_altered_probe_output_is_planned_or_fails_its_host(plan_and_show, system, data):
    words = re.split(r"(\w+)", probe_output(data.draw(st.sampled_from(PROBES[system]))))
    for _ in range(data.draw(st.integers(1, 3))):
        words[data.draw(st.integers(0, len(words) - 1))] = data.draw(st.sampled_from(WORDS))

    outcome, shown, _ = plan_and_show("".join(words))

    assert f"ws: {outcome.status}" in shown
    assert outcome.plan or re.match("the probe|the host's", str(outcome.failure))


def key_paths(value, key_path=()):
    yield key_path
    if isinstance(value, (dict, list)) and key_path[-1:] != ("files",):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from key_paths(value[step], (*key_path, step))


@seeded(100)
@given(data=st.data())
def test_a_randomly_altered_record_is_planned_or_fails_its_host(plan_and_show, data):
    name = data.draw(st.sampled_from(["record default/python"] * 4 + ["record default/greeter", "hold", "history"]))
    parent = document = {"it": json.loads(INSTALLED[name])}
    *key_path, last = data.draw(st.sampled_from(list(key_paths(document))[1:]))
    for step in key_path:
        parent = parent[step]
    parent[last] = data.draw(st.sampled_from([..., *JSON_VALUES]))
    if parent[last] is ...:
        del parent[last]

    outcome, _, _ = plan_and_show(probe_output(INSTALLED | {"hold": ""} | {name: json.dumps(document.get("it"))}))

    assert outcome.plan or "has unexpected contents" in str(outcome.failure)


@pytest.mark.parametrize("system", PROBES)
@seeded(50)
@given(data=st.data())
def test_login_banners_are_ignored_and_truncation_is_detected(system, data):
    output = probe_output(data.draw(st.sampled_from(PROBES[system])))
    lines = st.sampled_from(["@" * 60, "@@cpus", "@@root /opt/labrig", "@@hold", "Dernière connexion"]) | st.text()
    before, after = ("\n".join(data.draw(st.lists(lines, max_size=4))) for _ in range(2))

    assert parse_probe(f"{before}{output}{after}".replace("\n", "\r\n")) == parse_probe(output)
    with pytest.raises(HostError, match="stopped before it finished"):
        parse_probe(output[: data.draw(st.integers(0, len(output) - 2))])


@seeded(100)
@given(st.binary(), st.binary(), st.integers(0, 60))
def test_powershells_answer_is_found_among_arbitrary_bytes(before, after, cut):
    answer = b"@@labrig-stdout QEBjcHVz\r\n@@labrig-status MA==\r\n"
    assert read_answer(before + answer + after, 0, "pwsh").stdout == "@@cpus"
    assert read_answer(answer[:cut], 1, "pwsh").status in ((0, 1) if cut > 40 else (1,))


@pytest.mark.parametrize("location", ["PCI-Bus 1, Gerät 0, Funktion 0", "PCI バス 1, デバイス 0, 機能 0"])
def test_a_pci_location_is_parsed_in_any_windows_language(location):
    output = probe_output(PC).replace("PCI 1, 0, 0", location)
    assert parse_probe(output) == parse_probe(probe_output(PC))


def test_a_card_that_only_nvidia_smi_lists_is_detected(plan_and_show):
    outcome, _, _ = plan_and_show(probe_output(WINDOWS | {"nvidia-smi": SMI.format("RTX 4090")}))
    assert (outcome.plan.gpus[0].arch, outcome.plan.driver.action) == ("sm_89", "keep")


def with_record(**changes):
    records = ("record default/python", "record generations/default/python-1")
    return INSTALLED | dict.fromkeys(records, json.dumps(RECORD | changes))


def with_state_file(name, **changes):
    return WITH_STATE_FILES | {f"ledger {name}": json.dumps(json.loads(WITH_STATE_FILES[f"ledger {name}"]) | changes)}


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"cpus": "acht"}, "its section `cpus` has the line 'acht'"),
        ({"account": "0\n/root"}, "its section `account` has 2 lines, not 4"),
        ({"libc": "glibc 2.39\n@@end\nmore"}, "more than one end"),
        ({"libc": "glibc 2.39\n@@labrig-probe"}, "it has no section `uname`"),
        (PC | {"windows": "build=26100"}, "its section `windows` has no processor, name"),
        ({"libc": "glibc 2." + "9" * 5000}, "its section `libc` has a number of more than 1,000 digits"),
        ({"libc": "x" * (17 << 20)}, "the probe printed more than 16 MB"),
        (INSTALLED | {"live default/python": "../../../etc"}, "`live default/python` has the line '../../../etc'"),
        (INSTALLED | {"live ../python": "default/python-1"}, "has an invalid name"),
        (INSTALLED | {"root-files": "cache/builds/../../x.sha256"}, "its section `root-files` has the line"),
        (PC | {"root C:\\labrig": "", "live default/python": "..\\..\\Windows"}, "`live default/python` has the line"),
        (PC | {"root C:\\labrig": "", "stored D:\\x": ""}, "has an invalid name"),
        (INSTALLED | {"history": INSTALLED["history"].replace("null", '"../x-1"')}, "at 'changes.0.before.default/"),
        (with_record(parts={"torch": []}), "record of default/python has unexpected contents, at 'parts.torch'"),
        (with_record(packages={"a": "1\n--index-url x"}), "at 'packages.a'"),
        (with_record(format="1"), "at 'format'"),
        (with_state_file("adopted-sketch", packages={"a": "1\n--index-url x"}), "at 'packages.a'"),
        (
            with_state_file("adopted-sketch", places=None),
            "ledger of adopted-sketch has unexpected contents, at 'places'",
        ),
        (with_state_file("model-tiny", sha256=["../x"]), "at 'sha256.0'"),
        (with_state_file("service-echo", running=[]), "at 'running'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_says_which_part_of_the_output_is_bad(plan_and_show, sections, message):
    outcome, shown, _ = plan_and_show(probe_output(sections))
    assert outcome.status == "failed"
    assert message in shown
    assert len(shown) < 10_000


def test_a_record_of_a_newer_format_is_refused_by_name_whatever_its_shape(plan_and_show):
    _, shown, _ = plan_and_show(probe_output(with_record(format=2, parts=[1], files=None)))
    assert "default/python-1 has format 2, which a newer labrig wrote" in shown


def test_a_cards_name_is_escaped_in_the_terminal_and_in_html(plan_and_show):
    name = "\x1b]0;title\x07\x1b[2J[/bold]:fire:<script>\u202e{{ 7 * 7 }}"

    _, shown, page = plan_and_show(probe_output({"nvidia-smi": SMI.format(name)}))

    assert "[/bold]:fire:<script>{{ 7 * 7 }} at 0000:01:00.0" in shown
    assert "[/bold]:fire:<script>{{ 7 * 7 }} (sm_89)" in shown
    assert "[/bold]:fire:&lt;script&gt;{{ 7 * 7 }} (sm_89)" in page
