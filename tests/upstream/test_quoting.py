"""Any text that a user wrote is passed as a literal value, in a real sh and in a real PowerShell."""

import json
import os
import subprocess
import sys

from hypothesis import strategies as st

from labrig.systems import linux, windows
from labrig.transport import powershell
from tests.properties import drawn
from tests.upstream.test_windows_scripts import tools  # noqa: F401
from worker.generations import shells

SPECIAL = [
    *"'\"`$\\%!&|;<>(){}[]*?~#@,=- \t\r\n",
    *"\u2018\u2019\u201a\u201b\u201c\u201d\u2013",
    "$(exit 3)",
    "--%",
    "'@",
]
# No process can be given a NUL.
TEXTS = drawn(st.lists(st.sampled_from(SPECIAL) | st.characters(codec="utf-8", min_codepoint=1)).map("".join), 500)
ECHO = [sys.executable, "-X", "utf8", "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]


def from_sh(script, *arguments):
    return json.loads(subprocess.check_output(["sh", *arguments], input=script.encode()))


def test_sh_gets_each_word_of_a_command():
    assert from_sh("", "-c", linux.Linux.command(None, *ECHO, *TEXTS)) == TEXTS


def test_sh_gets_a_scripts_arguments_and_variables():
    env = {f"V{number}": text for number, text in enumerate(TEXTS)}
    script = linux.Linux.command(None, *ECHO) + ' "$@" ' + " ".join(f'"${name}"' for name in env)
    command, stdin = linux.Linux.script_call(script, TEXTS, env)
    assert from_sh(stdin, "-c", command) == TEXTS * 2


def test_sh_gets_a_launchers_environment_variables():
    env = {f"V{number}": text for number, text in enumerate(TEXTS)}
    script = shells.Sh().settings({"env": env, "search_path": []})
    assert from_sh(script + linux.Linux.command(None, *ECHO) + "".join(f' "${name}"' for name in env)) == TEXTS


def test_powershell_gets_each_string_and_passes_each_word_on(tools):  # noqa: F811
    # The script is sent as it is to a host. .NET splits a command line by Windows' rules on Linux too.
    strings = [quote(text) for quote in (windows.quote, shells.PowerShell().quote) for text in TEXTS]
    in_hex = "ForEach-Object { '=' + [BitConverter]::ToString([Text.Encoding]::UTF8.GetBytes($_)) }"
    script = f"{', '.join(strings)} | {in_hex}"
    script += "\n" + windows.Windows.command(None, *ECHO, *TEXTS)
    env = os.environ | {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}

    printed = subprocess.check_output(
        [tools / "pwsh", *powershell.arguments()], input=powershell.envelope(script, ""), env=env
    )

    *lines, words = powershell.read_answer(printed, 0, "pwsh").output_lines
    assert [bytes.fromhex(line[1:].replace("-", "")).decode() for line in lines] == TEXTS * 2
    assert json.loads(words) == TEXTS
