"""Environments, builds and launchers on a Windows host, with real win_amd64 wheels."""

import json
import shlex
import subprocess
from posixpath import dirname

import pytest

from labrig.systems.windows import quote
from tests.hosts.helpers import compiles, download, read_until
from tests.hosts.nspawn import wait_until
from tests.hosts.wine import on_linux

VERSION = r'C:\labrig\bin\python -c "import humanize; print(humanize.__version__)"'


@pytest.mark.slow
def test_a_single_run_provisions_linux_and_windows(pc_site, pc, host):
    pc_site.hosts(pc=pc.variables(), ws=host.variables())
    pc_site.settings(stack=["units"], python_packages=["markupsafe"])
    pc_site.write("group_vars/windows.yml", {"runtime_env": {"NAME": "detected"}})

    pc_site.deploy()

    native = "import markupsafe._speedups as ext, os; print(ext.__file__[-13:], os.environ.get('NAME'))"
    assert pc.cmd(rf'C:\labrig\bin\python -c "{native}"') == "win_amd64.pyd detected"
    assert host.run(f'/opt/labrig/bin/python -c "{native}"') == "-linux-gnu.so None"
    sessions, live = pc.sessions_of("admin"), pc.live("python")
    assert "2 hosts, 2 up to date" in pc_site.deploy()
    assert pc.sessions_of("admin") == sessions + 1
    assert [check["passed"] for report in pc_site.json("verify").values() for check in report["checks"]] == [True] * 8

    pc_site.hosts(pc=pc.variables())
    for fault, evidence in {"wrong": "the sum is wrong", "crash": "crashed", "hang": "no answer in 8"}.items():
        pc_site.settings(stack=["units"], units_version="4.12.0", units_fault=fault)
        assert evidence in pc_site.deploy(expect=1)
    assert (pc.live("python"), pc.cmd(VERSION)) == (live, "4.11.0")
    assert pc.run("ls /C:/labrig/generations/default") == "python-1"


@pytest.mark.slow
def test_a_switch_succeeds_with_files_in_use_and_drift_is_repaired(pc_site, pc):
    pc_site.settings(stack=["units"], keep_generations=1)
    pc_site.deploy()
    script = "print('started', flush=True); input(); import humanize; print(humanize.__version__)"
    job = subprocess.Popen(
        [*pc.ssh("admin"), rf'C:\labrig\bin\python -c "{script}"'],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    with job:
        assert job.stdout.readline() == "started\n"
        pc_site.settings(stack=["units"], keep_generations=1, units_version="4.12.0")
        # Like a virus scanner, this script has the pointer open just when the switch comes.
        scan = r"""$file = [IO.File]::OpenRead('C:\labrig\live\default\python')
            while (-not [IO.File]::Exists('C:\labrig\live\default\.python.draft')) { Start-Sleep -Milliseconds 100 }
            Start-Sleep 2; $file.Close()"""
        with pc_site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
            pc.powershell(scan)
            print(run.communicate())
        assert (run.returncode, pc.cmd(VERSION)) == (0, "4.12.0")
        assert job.communicate("\n")[0] == "4.11.0\n"

    pc.run(f"rm -r {pc.live('python')}/Lib/site-packages/humanize /C:/labrig/bin/powershell/python.ps1")
    assert "humanize is missing" in pc_site.deploy()
    assert pc.run("cd /C:/labrig/generations/default && ls */generation.json") == "python-3/generation.json"
    assert pc.cmd(VERSION) == "4.12.0"

    pc.run("chmod o+w /C:/labrig")
    assert pc_site.json("plan", expect=1)["pc"]["problems"][0]["code"] == "root-unprotected"


@pytest.mark.slow
def test_an_activation_keeps_its_generation_and_a_recorded_path_outlasts_pruning(pc_site, pc):
    def deploy(version):
        pc_site.settings(stack=["units"], keep_generations=1, units_version=version)
        pc_site.deploy()

    deploy("4.9.0")
    pc.cmd(r"C:\labrig\bin\activate.cmd")
    deploy("4.10.0")
    pc.powershell(r"& C:\labrig\bin\activate.ps1")
    deploy("4.11.0")
    recorded = pc.cmd(r'C:\labrig\bin\python -c "import sys; print(sys.executable)"')
    deploy("4.12.0")

    kept = pc.run("cd /C:/labrig/generations/default && dirname */generation.json").split()
    assert kept == ["python-1", "python-2", "python-4"]
    assert pc.cmd(VERSION.replace(r"C:\labrig\bin\python", recorded)) == "4.12.0"
    pc.run(f"rm {pc.live('python')}/Lib/site-packages/humanize/number.py")
    assert "humanize/number.py is missing" in pc_site.deploy()
    pc_site.run("labrig", "remove", "-y")
    assert not pc.succeeds("ls /C:/labrig")


@pytest.mark.slow
def test_special_characters_in_paths_and_values_survive_the_launchers(pc_site, pc):
    root = "C:\\it's $a %OS% & é漢\\lab rig"
    values = {"NAME": 'it\'s "$HOME" %OS% & `id` ^ | (é漢\u2019) ! @ROOT@ \\', "PLAIN": 'a"&b %1'}
    download(pc_site.root / "wheels é & $x", "six==1.16.0")
    settings = {"install_root": root.replace("\\", "/"), "wheelhouse": "wheels é & $x", "python_packages": ["six"]}
    pc.arrange("chocolatey")
    pc_site.settings(stack=["units", "greeter"], runtime_env=values, **settings)

    output = pc_site.deploy()

    assert "installed python_packages from the wheelhouse" in output
    assert "cannot be added to PATH" in output
    pc_site.run("labrig", "verify")
    # With -S, Python does not set the variables itself.
    pc.put(
        r"C:\show.py",
        f"import json, os, sys; print(json.dumps([os.environ.get(key) for key in {list(values)}] + sys.argv[1:]))",
    )
    expected = [*values.values(), "a b", "é&"]
    folder, show = quote(f"{root}\\bin"), r"-S C:\show.py 'a b' 'é&'"
    session = rf"""& ({folder} + '\powershell\python.ps1') {show}; "[$env:NAME]"
        & ({folder} + '\activate.ps1'); python {show}; (Get-Command greet).Name; deactivate; "[$env:NAME]"
        & ({folder} + '\powershell\python.ps1') -c 'exit(7)'; $LASTEXITCODE; $global:LASTEXITCODE = 0"""
    launched, after, activated, *rest = pc.powershell(session).splitlines()
    assert json.loads(launched) == json.loads(activated) == expected
    assert [after, *rest] == ["[]", "greet.exe", "[]", "7"]
    # The build had a short, plain folder, which is gone.
    assert "-S 'C:\\lr" in pc.run(f"cat {shlex.quote(on_linux(root))}/logs/*greeter*")
    assert not pc.succeeds("ls -d /C:/lr??????")

    # Wine's cmd expands a variable's name in a script's own path, and ignores chcp when reading a script.
    moved = root.replace("%OS%", "OS")
    pc.run(shlex.join(["mv", *(dirname(on_linux(path)) for path in (root, moved))]))
    inside = f"[Environment]::CurrentDirectory = {quote(moved + '/bin')}"
    for line in ("@call python", "@call activate\r\n@cd ..\r\n@python"):
        pc.put(r"C:\run.cmd", rf"{line} -S C:\show.py %*")
        output = pc.powershell(rf"{inside}; Invoke-Program cmd.exe '/c', 'C:\run.cmd', 'a b', 'é &'")
        assert json.loads(output)[1:] == [values["PLAIN"], "a b", "é &"]


@pytest.mark.slow
def test_builds_outlive_the_connection_and_serve_the_fleet(pc_site, pc):
    pc.arrange("chocolatey")
    pc.arrange("studio", "18", "14.51.36231")
    pc_site.settings(stack=["greeter", "doubler"])
    pc.run("touch /tmp/gate")

    with pc_site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
        read_until(run, "[pc] Compile greeter")
        wait_until(lambda: "windows" in compiles(pc), "the compile", 300)
        run.kill()
    pc.run("pkill -f '^sshd-session: admin'; pkill -f win32_openssh.p[y]; true")
    with pc_site.start("pyinfra", "inventory.py", "deploy.py", "-y") as run:
        read_until(run, "rejoining")
        pc.run("rm /tmp/gate")
        print(run.stderr.read())
    assert run.returncode == 0

    # The Visual Studio that was there was good enough.
    assert [arguments[1] for arguments in pc.calls("choco")] == ["cmake.install", "ninja"]
    assert set(pc.run("cat /C:/rig/toolsets").split()) == {"14.51.36231"}
    before = compiles(pc)
    pc.run("rm -r /C:/labrig")
    assert pc_site.deploy().count("sending the build from the build cache") == 2
    assert (before.count("windows"), compiles(pc)) == (1, before)
    assert pc.cmd(r"C:\labrig\bin\greet") == "hello world"
    assert pc.cmd(r'C:\labrig\bin\python -c "import doubler; print(doubler.twice(21))"') == "42"
