"""How `labrig doctor` reads a log, and the cases of the command that need no host."""

import io
import json
import re
import socket
import subprocess
import sys

import pytest

from labrig.catalogue import Catalogue
from labrig.doctor.diagnosis import diagnose
from labrig.doctor.saved_logs import lines_of
from labrig.errors import InputError
from tests.sites import REPOSITORY, SCRIPTS

NO_IMAGE = "RuntimeError: CUDA error: no kernel image is available for execution on the device"
LOG = f"Größe: 用于 x64\r\n{NO_IMAGE}\r\n"
CATALOGUE = Catalogue.load(REPOSITORY)


def diagnose_log(content, catalogue=CATALOGUE):
    return diagnose(lines_of(io.BufferedReader(io.BytesIO(content))), None, None, catalogue)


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
    (found,) = diagnose_log(b"https://files.example/a.whl?token=s3cret: No space left on device")
    assert found.evidence == ("https://files.example/a.whl?...: No space left on device",)


def test_causes_come_in_the_logs_order_and_without_passwords():
    found = diagnose_log(b"https://ann:secret@mirror.example: Cannot connect to proxy\nNo space left on device\n")

    assert [diagnosis.code for diagnosis in found] == ["proxy", "disk-full"]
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
    assert output.count("possible cause, if") == 3
    assert "--limit HOST" in output


@pytest.mark.parametrize("arguments", [[], ["-"]])
def test_a_log_on_standard_input_needs_no_site(tmp_path, arguments):
    command = [SCRIPTS / "labrig", "doctor", "--json", *arguments]
    run = subprocess.run(command, input=LOG.encode("utf-16"), cwd=tmp_path, capture_output=True)

    document = json.loads(run.stdout)
    assert (run.returncode, document["format"], document["hosts"]["log"]["status"]) == (3, 1, "diagnosed")
    assert not list(tmp_path.iterdir())


def test_doctor_says_when_nothing_matches(folder):
    folder.write("odd.log", "error: the flux capacitor is [bold]cold")

    assert "Nothing in the log matches" in folder.run("labrig", "doctor", "odd.log").stdout
    assert folder.json("doctor", "odd.log") == {"log": {"status": "unrecognised", "problems": []}}


def test_a_refused_host_and_an_unreachable_host_are_reported(folder):
    folder.write("train.log", "No space left on device")
    folder.write("ws.yml", "os: ubuntu-24.04\npci: [10de:2b85, 10de:1b80]")
    with socket.create_server(("127.0.0.1", 0)) as closed:
        folder.hosts(off={"ansible_host": "127.0.0.1", "ansible_port": closed.getsockname()[1]})

    assert folder.json("doctor", "--machine", "ws.yml", expect=1)["ws"]["status"] == "refused"
    assert codes(folder.json("doctor", "train.log", "-l", "off", expect=1)["off"]) == ["unreachable", "disk-full"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ws"], "a host is named with --limit"),
        (["inventory"], "inventory: cannot be read"),
        (["-"], "found no text"),
        (["--machine", "ws.yml", "--limit", "ws"], "give one of them"),
    ],
)
def test_bad_arguments_are_explained(folder, arguments, message):
    assert message in folder.run("labrig", "doctor", *arguments, expect=2).stderr


@pytest.fixture
def documented_row():
    return re.search("```yaml\n(.*?)```", (REPOSITORY / "docs/troubleshooting.md").read_text("utf-8"), re.DOTALL)[1]


def test_a_site_can_add_a_known_failure(folder, documented_row):
    folder.write("catalogue/lab.yml", documented_row)
    folder.write("a.log", "License server lic1 is down")
    folder.write("ws.yml", "os: wsl-ubuntu-24.04")

    assert codes(folder.json("doctor", "a.log", "--machine", "ws.yml", expect=3)["ws"]) == ["licence-wsl"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("when: wsl", "when: wls", "not wls"),
        ("when: wsl, ", "", "a `when` on all but"),
        ("remedy: start it", "cure: start it", "each with a code"),
        ('"license server * is down"', '"*"', "6 characters"),
        ('"license server * is down"', "error: down", "quote one"),
        ("show: [cards]", "show: cards", "a list of conditions"),
    ],
)
def test_an_invalid_failure_row_of_a_site_is_explained(folder, documented_row, right, wrong, message):
    folder.write("catalogue/lab.yml", documented_row.replace(right, wrong))

    with pytest.raises(InputError, match=f"the lab's wiki.*{message}"):
        diagnose_log(b"", Catalogue.load(folder.root))
