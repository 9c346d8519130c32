"""labrig's connector, over real SSH to the real PowerShell 7 for Windows."""

import io
import json
import random

import pytest

from labrig.systems.windows import Windows, quote
from labrig.transport import channel, internals, powershell
from tests.hosts.images import KEY
from tests.hosts.wine import PWSH, WindowsHost

pytestmark = pytest.mark.xdist_group("one Windows")
ECHO = (
    r"C:\rig\python\python.exe",
    "-c",
    "import json, sys; print(json.dumps([sys.stdin.buffer.read().decode(), *sys.argv[1:]]))",
)
LETTERS = " \t\n'\"\\`$%&|<>^!;,(){}@#-/*?=aé漢😀\u2018\u2019\u201c\u201d"


@pytest.fixture(scope="module")
def pc():
    with WindowsHost() as host:
        yield host


@pytest.fixture
def connect(pc, tmp_path):
    def connect(**more):
        data = {"ssh_hostname": "127.0.0.1", "ssh_port": pc.port, "ssh_user": "admin", "ssh_key": str(KEY)}
        data |= {"ssh_known_hosts_file": str(tmp_path / "known"), "labrig_shell_executable": PWSH}
        host = internals.standalone_hosts({"all": [("@labrig-ssh/pc", data | more)]})["pc"]
        host.connect(raise_exceptions=True)
        return host

    return connect


def test_any_arguments_and_input_reach_a_program_intact(connect):
    rng = random.Random(0)
    words = ["", "-x", "a\\", *("".join(rng.choices(LETTERS, k=rng.randint(1, 12))) for _ in range(300))]
    text = LETTERS * 20_000

    _, output, _ = channel.run(connect(), Windows.command(None, *ECHO, *words), _stdin=text)

    assert json.loads(output) == [text, *words]


@pytest.mark.parametrize("default_shell", ["cmd", "PowerShell"])
def test_statuses_and_text_survive_the_default_shell_and_the_code_page(pc, connect, default_shell):
    key = r"HKLM\SOFTWARE\OpenSSH"
    if default_shell == "PowerShell":
        pc.cmd(f'reg add {key} /v DefaultShell /d "{PWSH}" /f')
    try:
        host = connect()
        script = "[Console]::OutputEncoding = [Text.Encoding]::GetEncoding(850)\n"
        script += "'é漢'; Invoke-Program cmd.exe '/c', 'exit 3010'"
        succeeded, answer = host.run_shell_command(script)
        assert (succeeded, answer.status, answer.stdout) == (False, 3010, "é漢")
        assert host.run_shell_command(script, _success_exit_codes=[0, 3010])[0]
    finally:
        pc.attempt(f"reg delete {key} /f", "admin")


@pytest.mark.parametrize(
    ("script", "status", "output"),
    [
        ("throw 'nö'; 'after'", 1, "Error: nö"),
        ("Get-Item C:\\absent; 'after'", 1, "absent"),
        ("if (", 1, "Error: "),
        ("'before'; exit 42", 42, "before"),
    ],
)
def test_a_failing_script_stops_and_reports_the_error(connect, script, status, output):
    succeeded, answer = connect().run_shell_command(script)
    assert (succeeded, answer.status) == (False, status)
    assert output in answer.output
    assert "after" not in answer.output_lines


def test_a_shell_that_runs_nothing_and_exits_with_0_is_an_error(connect):
    """Wine's powershell.exe is such a shell."""
    succeeded, _, output = channel.run(connect(labrig_shell_executable=None), "'hello'")
    assert not succeeded
    assert output[-1] == "Error: powershell.exe ran nothing, and ended with status 0"


def test_a_truncated_script_is_not_run(pc):
    done = pc.attempt(powershell.command_line(PWSH), "admin", powershell.envelope("'ran'\n#" + "x" * 999, "")[:-400])
    answer = powershell.read_answer(done.stdout.encode(), done.returncode, PWSH)
    assert (answer.status, answer.output) == (1, "Error: the script did not arrive whole")


def test_a_host_that_stops_answering_is_reported_as_unreachable(connect):
    with pytest.raises(channel.Unreachable, match="stopped answering"):
        channel.run(connect(), "Start-Sleep 60", _timeout=1)


def test_files_are_uploaded_and_read_back(connect):
    host, path, content = connect(), "C:\\users\\it's é $x %OS% & 漢.bin", bytes(range(256)) * 999

    channel.upload(host, io.BytesIO(content), path)

    assert channel.run(host, f"[IO.File]::ReadAllBytes({quote(path)}).Length")[1] == str(len(content))
    assert channel.read(host, path) == content.decode("utf-8", "replace").strip()


def test_the_inventorys_shell_type_overrides_the_ssh_banner(connect):
    assert channel.is_windows(connect())
    assert not channel.is_windows(connect(labrig_shell_type="sh"))


def test_the_enrolment_script_sets_up_sshd_keys_and_the_firewall_idempotently(pc):
    key, keys = KEY.with_suffix(".pub").read_text().strip(), "/C:/ProgramData/ssh/administrators_authorized_keys"
    pc.put(r"C:\rig\enrol.ps1", (powershell.FILES / "windows/enrol.ps1").read_text())

    def enrol(arguments):
        stand_ins = r"Import-Module Z:\rig\modules\Enrolment\Enrolment.psm1"
        return pc.attempt_powershell(rf"{stand_ins}; C:\rig\enrol.ps1 {arguments}")

    assert "private key" in enrol(quote(KEY.read_text())).output
    pc.run("touch /tmp/needs-restart")
    assert enrol(quote(key)).status == 3010
    assert enrol(f"{quote(key)} -From 192.0.2.0/24").status == 0
    # As PowerShell's own `>` would have written it.
    pc.run(f"iconv -t UTF-16 {keys} >/tmp/keys; cat /tmp/keys >{keys}; chmod 666 {keys}")
    for added_key in (key, "ssh-ed25519 AAAAB other"):
        assert enrol(quote(added_key)).status == 0

    assert pc.run(f"cat {keys}") == f"{key}\r\nssh-ed25519 AAAAB other"
    assert pc.run(f"stat -c %A {keys}")[-2] == "-"  # of the rights, Wine keeps little more than who may write
    assert pc.calls("Add-WindowsCapability") == [["Name=OpenSSH.Server~~~~0.0.1.0", "Online=True"]]
    assert len(pc.calls("New-NetFirewallRule")) == 1
    assert ["Name=OpenSSH-Server-In-TCP", "RemoteAddress=192.0.2.0/24"] in pc.calls("Set-NetFirewallRule")
