"""How `labrig doctor` reads a log, and the cases of the command that need no host."""

import io
import json
import re
import socket
import subprocess
import sys

import pytest

from labrig.catalogue import Catalogue
from labrig.doctor.diagnosis import explain_log, read_log
from labrig.doctor.facts import Facts
from labrig.doctor.saved_logs import lines_of
from labrig.errors import InputError
from tests.sites import REPOSITORY, SCRIPTS

NO_IMAGE = "RuntimeError: CUDA error: no kernel image is available for execution on the device"
LOG = f"Größe: 用于 x64\r\n{NO_IMAGE}\r\n"
CATALOGUE = Catalogue.load(REPOSITORY)


def diagnose_log(content, catalogue=CATALOGUE):
    return explain_log(read_log(lines_of(io.BufferedReader(io.BytesIO(content))), catalogue), Facts(catalogue)).causes


def codes(host):
    return [problem["code"] for problem in host["problems"]]


@pytest.mark.parametrize(
    "content",
    [
        *(LOG.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030")),
        ("\ufeff" + LOG).encode("utf-16-be"),
        LOG.encode("cp1252", "replace"),
        b"begun in cmd\r\n" + LOG.encode("utf-16-le"),
        LOG.encode("utf-16")[:-1],
        bytes(67) + LOG.encode(),
        f"10%\r20%\r{NO_IMAGE}".encode(),
        NO_IMAGE.replace("kernel", "\x1b[1;31mkernel\x1b[0m\x1b[K").encode(),
        NO_IMAGE.replace("kernel", "^[[31mkernel\u2190[0m").encode(),
        NO_IMAGE.replace("kernel", "\x1b]8;;file:///a\x1b\\kernel\x1b]8;;\x07").encode(),
        NO_IMAGE.replace("available ", "available\n    ").encode(),
    ],
    ids=range(17),
)
def test_a_log_is_read_with_any_encoding_escape_codes_and_line_breaks(content):
    assert diagnose_log(content)[0].evidence == (NO_IMAGE,)


def test_a_known_error_is_found_anywhere_in_a_huge_log():
    for before in (2**16 - 40, 2**18 - 40, 2**22):
        assert "no kernel" in diagnose_log(b"x" * before + NO_IMAGE.encode() + b"y" * 2**16)[0].evidence[0]
    assert len(diagnose_log(b"x" * 9000 + NO_IMAGE.encode() + b"y" * 9000)[0].evidence[0]) < 250


def test_a_repeated_partial_match_gives_no_diagnosis():
    assert not diagnose_log(b"The detected CUDA version \x1b[ torch 2. ://" * 100_000)
    assert not diagnose_log(b"The detected CUDA version is fine\nmismatches the version that was used to compile\n")


def test_a_signed_link_in_a_log_is_quoted_without_its_token():
    found = diagnose_log(b"https://files.example/a.whl?token=s3cret: No space left on device")
    assert {cause.evidence for cause in found} == {("https://files.example/a.whl?...: No space left on device",)}


def test_causes_come_in_the_logs_order_and_without_passwords():
    found = diagnose_log(b"https://ann:secret@mirror.example: Cannot connect to proxy\nNo space left on device\n")

    assert [diagnosis.code for diagnosis in found] == ["proxy", "disk-full", "temporary-folder-full"]
    assert found[0].evidence == ("https://mirror.example: Cannot connect to proxy",)


def test_diagnosing_imports_nothing_heavy():
    program = "import sys, labrig.doctor.diagnosis; sys.exit(bool({'pyinfra', 'rich', 'gevent'} & set(sys.modules)))"
    assert subprocess.call([sys.executable, "-c", program]) == 0


def test_the_hosts_facts_decide_between_opposite_causes(folder):
    folder.write("train.log", NO_IMAGE)
    folder.write("new.yml", "os: ubuntu-24.04\npci: [10de:2b85]")
    folder.write("old.yml", "os: ubuntu-24.04\npci: [10de:1b80]")

    hosts = folder.json("doctor", "train.log", "--machine", "new.yml", "--machine", "old.yml", expect=3)
    output = folder.run("labrig", "doctor", "train.log", expect=3).stdout

    assert (codes(hosts["new"]), codes(hosts["old"])) == (["card-too-new"], ["card-too-old"])
    assert output.count("possible cause") == 3
    assert output.count(NO_IMAGE) == 1
    assert "--limit HOST" in output


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_a_log_on_standard_input_needs_no_site(tmp_path, arguments):
    command = [SCRIPTS / "labrig", "doctor", "--json", *arguments]
    run = subprocess.run(command, input=LOG.encode("utf-16"), cwd=tmp_path, capture_output=True)

    document = json.loads(run.stdout)
    assert (run.returncode, document["format"], document["hosts"]["log"]["status"]) == (3, 1, "diagnosed")
    assert not list(tmp_path.iterdir())


def test_doctor_quotes_an_error_that_it_does_not_recognise(folder):
    folder.write("odd.log", "starting\nerror: the flux capacitor is [bold]cold\nerror: stopped")
    folder.write("good.log", "starting\ndone")

    output = folder.run("labrig", "doctor", "odd.log", expect=3).stdout
    assert "does not recognise" in output
    assert "| error: the flux capacitor is [bold]cold" in output
    assert folder.json("doctor", "good.log") == {"log": {"status": "ok", "problems": []}}


def test_a_log_is_diagnosed_even_if_its_machine_cannot_be_planned(folder):
    folder.write("a.log", "TypeError: Trying to convert Float8_e4m3fn to the MPS backend")
    folder.write("mac.yml", "os: macos-15")
    folder.write("odd.yml", "os: haiku")

    hosts = folder.json("doctor", "a.log", "--machine", "mac.yml", "--machine", "odd.yml", expect=2)

    assert codes(hosts["mac"]) == ["mps-lacks-fp8", "unsupported-system"]
    assert codes(hosts["odd"]) == ["mps-lacks-fp8", "bad-description"]


def test_a_host_that_may_be_off_gets_no_diagnosis(folder):
    folder.write("train.log", "No space left on device")
    with socket.create_server(("127.0.0.1", 0)) as closed:
        folder.hosts(laptop={"ansible_host": "127.0.0.1", "ansible_port": closed.getsockname()[1], "may_be_off": True})

    assert folder.json("doctor", "train.log", "-l", "laptop") == {"laptop": {"status": "off", "problems": []}}


def test_checking_a_site_does_not_read_the_known_failures(folder, documented_row):
    folder.write("catalogue/lab.yml", documented_row.replace("      - no-network\n", ""))
    program = (
        "import sys, pathlib, labrig.catalogue, labrig.site.site; labrig.site.site.Site(pathlib.Path()).check([]);"
        "sys.exit(labrig.catalogue._shipped_failures.cache_info().misses)"
    )
    assert subprocess.call([sys.executable, "-c", program], cwd=folder.root) == 0


def test_a_refused_host_and_an_unreachable_host_are_reported(folder):
    folder.write("train.log", "No space left on device")
    folder.write("ws.yml", "os: ubuntu-24.04\npci: [10de:2b85, 10de:1b80]")
    with socket.create_server(("127.0.0.1", 0)) as closed:
        folder.hosts(off={"ansible_host": "127.0.0.1", "ansible_port": closed.getsockname()[1]})

    assert folder.json("doctor", "--machine", "ws.yml", expect=1)["ws"]["status"] == "refused"
    assert codes(folder.json("doctor", "train.log", "--machine", "ws.yml", expect=1)["ws"])[0] == "disk-full"
    found = codes(folder.json("doctor", "train.log", "-l", "off", expect=1)["off"])
    assert found == ["disk-full", "temporary-folder-full", "unreachable"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ws"], "to examine a host, use --limit"),
        (["inventory"], "inventory: cannot be read"),
        (["-"], "found no text"),
        (["--machine", "ws.yml", "--limit", "ws"], "cannot be used together"),
    ],
)
def test_bad_arguments_are_explained(folder, arguments, message):
    assert message in folder.run("labrig", "doctor", *arguments, expect=2).stderr


@pytest.fixture
def documented_row():
    return re.search("```yaml\n(.*?)```", (REPOSITORY / "docs/reference/doctor.md").read_text("utf-8"), re.DOTALL)[1]


def test_a_site_can_add_a_known_failure(folder, documented_row):
    folder.write("catalogue/lab.yml", documented_row)
    folder.write("a.log", "License server lic1 is down")
    folder.write("ws.yml", "os: wsl-ubuntu-24.04")

    assert codes(folder.json("doctor", "a.log", "--machine", "ws.yml", expect=3)["ws"]) == ["licence-wsl"]
    assert codes(folder.json("doctor", "a.log", expect=3)["log"]) == ["licence-wsl", "licence", "no-network"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("when: wsl", "when: wls", "not wls"),
        ("- no-network", "- no-netwrk", "a cause and a remedy for no-netwrk"),
        ("unless: windows", "unless: [windos]", "not windos"),
        ('["license server * is down"]', "[]", "a `when` on each cause"),
        ("remedy: start the", "cure: start the", "each with a code"),
        ('"license server * is down"', '"*"', "6 characters"),
        ('"license server * is down"', "error: down", "quote one"),
        ("show: [cards]", "show: cards", "a list of conditions"),
    ],
)
def test_an_invalid_failure_row_of_a_site_is_explained(folder, documented_row, right, wrong, message):
    folder.write("catalogue/lab.yml", documented_row.replace(right, wrong))

    with pytest.raises(InputError, match=f"the lab's wiki.*{message}"):
        diagnose_log(b"", Catalogue.load(folder.root))
