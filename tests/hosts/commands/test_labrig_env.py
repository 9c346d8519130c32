"""labrig-env, for ordinary users. humanize, which the small stack pins, stands in for torch."""

import json
import shlex

import pytest

from tests.hosts.helpers import download, write_wheel

USER_ENV = "'/home/student/my env'"
VERSION = "python -c 'import humanize; print(humanize.__version__)'"


def wheel(folder, name, version, *needs, module=None, source="", scripts=""):
    entry_points = {f"{name}-{version}.dist-info/entry_points.txt": f"[console_scripts]\n{scripts}\n"}
    write_wheel(folder, name, {f"{module or name}.py": source} | entry_points, version, needs)


def stand_ins(folder):
    folder.mkdir(exist_ok=True)
    wheel(folder, "humanize", "99.0")
    wheel(folder, "easy", "1.0", "humanize", "tool")
    wheel(folder, "greedy", "1.0", "humanize>=99")
    wheel(folder, "fussy", "1.0", "humanize<4.12")
    wheel(folder, "tool", "1.0+lab", source="import sys\ndef main(): print(sys.prefix)", scripts="where = tool:main")
    wheel(folder, "ipykernel", "1.0", module="ipykernel_launcher", source="import sys, easy; print(sys.argv[1:])")


def test_a_personal_environment_keeps_its_generation_through_an_upgrade_until_a_rebase(small_site, host):
    stand_ins(small_site.root / "wheels")
    download(small_site.root / "wheels", "humanize==4.11.0")
    download(small_site.root / "wheels", "humanize==4.12.0")
    settings = {"stack": ["units"], "python_packages": ["tool"], "wheelhouse": "wheels", "keep_generations": 1}
    small_site.settings(**settings)
    small_site.deploy()
    offline = "export PIP_NO_INDEX=1 UV_OFFLINE=1 {PIP,UV}_FIND_LINKS=/opt/labrig/wheelhouse"

    def attempt(command):
        script = f'{offline}; eval "$(labrig-env activate {USER_ENV})"; {command}'
        done = host.attempt(f"bash -c {shlex.quote(script)}", "student")
        print(done.stdout, done.stderr)
        return done

    def run_activated(command):
        done = attempt(command)
        assert done.returncode == 0
        return done.stdout.strip()

    host.run(f"labrig-env new {USER_ENV}", "student")
    assert host.attempt(f"labrig-env new {USER_ENV}", "student").returncode == 2
    assert run_activated("where") == "/home/student/my env"
    assert run_activated(
        "python -c 'import importlib.metadata as md; print(md.files(\"tool\")[0].locate())'"
    ).startswith("/opt")
    for install in ("pip install", "uv pip install", "uv pip install --upgrade", "pip install --upgrade"):
        run_activated(f"{install} easy")
        assert "humanize==4.11.0" in (refused := attempt(f"{install} greedy")).stdout + refused.stderr
        assert refused.returncode
        assert not host.succeeds(f"ls -d {USER_ENV}/lib/*/site-packages/humanize"), install
        run_activated("uv pip uninstall easy")
    for install in ("pip install", "uv pip install"):
        unactivated = f"{USER_ENV}/bin/{install} --no-index -f /opt/labrig/wheelhouse"
        assert "humanize==4.11.0" in host.attempt(f"{unactivated} greedy 2>&1", "student").stdout
    run_activated(f"pip install easy fussy && echo notes >{USER_ENV}/notes && labrig-env kernel {USER_ENV}")
    kernel = json.loads(host.run("cat ~/.local/share/jupyter/kernels/labrig-my-env/kernel.json", "student"))
    assert host.run(shlex.join(kernel["argv"]), "student") == "['-f', '{connection_file}']"

    host.run("labrig-env new deleted && rm -r deleted", "careful")
    small_site.settings(**settings, units_version="4.12.0")
    small_site.deploy()
    assert (run_activated(VERSION), host.run(f"labrig-env run -- {VERSION}", "student")) == ("4.11.0", "4.12.0")
    lease = {"generation": "default/python-1", "user": "student", "folder": "/home/student/my env", "live": False}
    assert small_site.json("status")["ws"]["holds"] == [lease]
    assert "no longer live" in host.run("labrig-env list", "student")

    assert "is unchanged" in attempt(f"labrig-env rebase {USER_ENV}").stderr
    assert run_activated(f"python -c 'import fussy' && {VERSION}") == "4.11.0"
    cut_short = f"mv {USER_ENV} {USER_ENV}.before-rebase && mkdir {USER_ENV}"
    run_activated(f"pip uninstall -y fussy && {cut_short} && labrig-env rebase {USER_ENV}")
    assert run_activated(f"python -c 'import easy' && {VERSION} && cat {USER_ENV}/notes").split() == [
        "4.12.0",
        "notes",
    ]
    assert run_activated("where") == "/home/student/my env"
    assert host.run("ls /opt/labrig/holds | grep -o 'python-.'") == "python-2"

    # A folder that was moved has its packages installed again, as it would for another Python.
    add_user_files = (
        "echo 'word = 1' >mine.py && echo /srv/code >code.pth && echo 'word = 2' >edited && mv edited easy.py"
    )
    run_activated(
        f"cd {USER_ENV}/lib/*/site-packages && {add_user_files} && echo 'export OWN=1' >>{USER_ENV}/bin/activate"
    )
    words = "import mine, easy, theirs; print(mine.word, easy.word, theirs.word)"
    host.write("/srv/code/theirs.py", "word = 3")
    output = run_activated(f"mv {USER_ENV} moved && labrig-env rebase moved && moved/bin/pip show easy")
    assert host.run(f"moved/bin/python -c '{words}'", "student") == "1 2 3"
    assert "Your edited copy" in output
    small_site.settings(**settings, units_version="4.12.0", runtime_env={"NEW": "1"})
    small_site.deploy()
    assert host.generations() == ["python-2", "python-3"]


@pytest.mark.slow
def test_the_real_jupyter_runs_the_kernel_of_a_personal_environment(small_site, host):
    small_site.settings(stack=["units"])
    small_site.deploy()
    host.run(f"labrig-env new {USER_ENV} && labrig-env kernel {USER_ENV}", "student")
    host.run("labrig-env new client && client/bin/pip install jupyter-client", "student")

    cell = b"import sys, humanize; print(sys.prefix, humanize.__version__)"
    output = host.run("client/bin/jupyter-run --kernel labrig-my-env", "student", cell)

    assert output == "/home/student/my env 4.11.0"


def test_users_can_activate_and_check_the_stack_with_private_caches_and_a_deploy_restores_labrig_env(small_site, host):
    awkward = "it's $HOME  *"
    small_site.settings(stack=["units"], runtime_env={"AWKWARD": awkward})
    small_site.deploy()
    live = host.live("python")

    twice = 'before=$PATH; eval "$(labrig-env activate)"; eval "$(labrig-env activate)"'
    script = f'{twice}; printenv AWKWARD; {VERSION}; deactivate; [ "$PATH" = "$before" ] && ! printenv AWKWARD'
    assert host.run(script, "student").splitlines() == [awkward, "4.11.0"]
    assert host.run("labrig-env activate --subshell", "student", VERSION.encode()) == "4.11.0"
    assert host.run("command -v python3", "student") == "/usr/bin/python3"
    assert "ok      units: commas" in host.run("labrig-env check", "student")
    assert host.attempt("labrig-env check torch", "student").returncode == 2
    assert "python_packages" in host.attempt("labrig-env kernel", "student").stderr

    cache = "/opt/labrig/bin/python -c 'import os; print(os.environ[\"TRITON_CACHE_DIR\"])'"
    student, careful = host.run("id -u student; id -u careful").split()
    assert host.run(cache, "student") == f"/var/tmp/labrig-cache-{student}/triton"
    assert host.run(f"TRITON_CACHE_DIR=/mine {cache}", "student") == "/mine"
    host.run(f"mkdir -m 777 /var/tmp/labrig-cache-{careful}", "student")
    assert host.run(cache, "careful") == f"/tmp/labrig-cache-{careful}/triton"

    # Leave the host as a release without labrig-env would.
    host.run("cd /opt/labrig && rm -r path holds lib/labrig-env.sha256 /usr/local/bin/labrig-env")
    small_site.deploy()
    assert host.live("python") == live
    assert "file /usr/local/bin/labrig-env" in host.run("cat /var/lib/labrig/added")

    name = "/opt/labrig/holds/default+python-1+000000000000000"
    host.run(f"mkfifo {name}1; ln -s /etc/passwd {name}2; yes @@end | head -c 99999 >{name}3", "student")
    host.run(f"cat >{name}4", "student", json.dumps({"format": 1, "marker": "/[/red]\x1b[2J/.hold"}).encode())
    sessions = host.sessions_of("admin")
    table = small_site.run("labrig", "status").stdout
    assert host.sessions_of("admin") == sessions + 1
    assert (table.count("student"), "/[/red]?[2J" in table) == (2, True)

    host.run(f"echo 'intcomma = str' | tee -a {live}/lib/python3*/site-packages/humanize/__init__.py")
    failed = host.attempt("labrig-env check units", "student")
    assert (failed.returncode, "the sum is wrong" in failed.stdout) == (1, True)


@pytest.mark.slow
def test_a_personal_environment_is_created_activated_and_rebased_on_windows(pc_site, pc):
    pc_site.deploy()
    command, version = r"C:\labrig\path\labrig-env", 'python -c "import humanize; print(humanize.__version__)"'
    assert r"path C:\labrig\path" in pc.powershell("Get-Registry $RecordKey Added")

    pc.cmd(rf'{command} new "C:\my env"')
    assert (
        "humanize==4.11.0"
        in pc.attempt(r'call "C:\my env\Scripts\uv" pip install --offline humanize==4.12.0 2>&1', "admin").stdout
    )
    pc.put(
        r"C:\use.cmd",
        f'@call {command} activate "C:\\my env" --shell cmd >C:\\on.cmd\r\n@call C:\\on.cmd\r\n@{version}\r\n',
    )
    assert pc.cmd(r"C:\use.cmd") == "4.11.0"
    activate = rf"Invoke-Program cmd.exe @('/c', '{command}', 'activate', '--shell', 'powershell') | Invoke-Expression"
    assert pc.powershell(f'{activate}; $env:VIRTUAL_ENV; deactivate; "[$env:VIRTUAL_ENV]"').split() == [
        r"C:\labrig\generations\default\python-1",
        "[]",
    ]
    assert "units: commas" in pc.cmd(f"{command} check units")
    assert [hold["folder"] for hold in pc_site.json("status")["pc"]["holds"]] == [r"C:\my env"]

    cache = r"""C:\labrig\bin\python -c "import os; print(os.environ['MIOPEN_CUSTOM_CACHE_DIR'])" """
    first, second = (pc.cmd(rf'set "LOCALAPPDATA=C:\Zoë" && {cache}') for _ in range(2))
    assert first == second
    assert first.startswith(r"C:\ProgramData\labrig-cache-")

    pc_site.settings(stack=["units"], units_version="4.12.0", keep_generations=1)
    pc_site.deploy()
    assert pc.cmd(r"C:\use.cmd") == "4.11.0"
    pc.cmd(rf'{command} rebase "C:\my env"')
    assert pc.cmd(r"C:\use.cmd") == "4.12.0"
