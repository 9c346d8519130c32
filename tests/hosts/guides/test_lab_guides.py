"""The guides that set up and upgrade a lab of two hosts."""

import pytest

from tests.hosts import images
from tests.hosts.helpers import NO_NETWORK
from tests.sites import REPOSITORY

pytestmark = pytest.mark.installs_uv

HOSTS = ("ws01", "ws02")
GIT_IDENTITY = "git config --global user.name test && git config --global user.email test@example.invalid"
OLD_NUMPY = "2.4.0"
NUMPY_VERSION = "/opt/labrig/bin/python -c 'import numpy; print(numpy.__version__)'"


@pytest.fixture
def usb_drive(tmp_path):
    """The argument that mounts the same folder on several machines."""
    (folder := tmp_path / "usb").mkdir()
    folder.chmod(0o777)
    return f"--bind={folder}:/media/usb"


@pytest.fixture
def reader(newcomer, boot, usb_drive):
    """A reader who has installed labrig and can log in to two hosts. Only the controller has uv."""
    reader = newcomer(images.UV, usb_drive)
    reader.install_labrig()
    reader.terminal().run(GIT_IDENTITY)
    for name in HOSTS:
        reader.add_host(name, boot())
    return reader


def test_new_lab(reader):
    reader.follow("guides/new-lab.md")

    assert reader.hosts["ws01"].run(NUMPY_VERSION, "student") == reader.hosts["ws02"].run(NUMPY_VERSION, "student")
    assert ".labrig/" not in reader.terminal().run("git --no-pager ls-files")


def test_ansible_repository(reader):
    example, terminal = REPOSITORY / "examples/ansible-repository", reader.terminal()
    for name in HOSTS:
        reader.hosts[name].run(
            "useradd --create-home --groups sudo ops && chpasswd", stdin=b"ops:the-example-sudo-password"
        )
    password = 'ansible_become_password: "{{ vault_become_password }}"'
    files = {
        "ansible.cfg": "[defaults]\ninventory = hosts.ini\nremote_user = ops\n",
        "hosts.ini": "[desks]\nws[01:02]\n",
        "group_vars/all/vars.yml": f"{password}\npython_packages: [python3-apt]\n",
        "group_vars/all/vault.yml": (example / "group_vars/all/vault.yml").read_text(),
    }
    for path, text in files.items():
        terminal.write(f"lab-ansible/{path}", text)
    terminal.write(".vault-password", (example / "example-vault-password.txt").read_text())
    terminal.run("(cd lab-ansible && git init -q && git add . && git commit -qm Start)")

    reader.follow("guides/ansible-repository.md")

    terminal.run("git diff --quiet")
    terminal.run("labrig lock --check --machine machines/desk.yml --as desks")
    has_tabulate = "/opt/labrig/bin/python -c 'import numpy, tabulate'"
    assert [reader.hosts[name].succeeds(has_tabulate, "student") for name in HOSTS] == [False, True]


def test_upgrading(reader):
    terminal, ws01 = reader.terminal(), reader.hosts["ws01"]
    terminal.run("labrig init ~/lab")
    terminal.write("lab/inventory/hosts.yml", "workstations:\n  hosts:\n    ws01:\n    ws02:\n")
    # A host keeps its version when the pin goes, as if the lab had been deployed before the newer releases came out.
    for requirement in (f"numpy=={OLD_NUMPY}", "numpy"):
        terminal.write("lab/group_vars/all.yml", f"stack: []\npython_packages: [{requirement}]\n")
        terminal.run("(cd lab && labrig deploy -y)")
    terminal.run("(cd lab && git init -q && git add . && git commit -qm Start)")

    def users_get_the_old_version():
        assert {reader.hosts[name].run(NUMPY_VERSION, "student") for name in HOSTS} == {OLD_NUMPY}

    checks = dict.fromkeys(["labrig lock --upgrade", "labrig rollback --release"], users_get_the_old_version)
    reader.follow("guides/upgrading.md", before=checks)

    assert OLD_NUMPY not in {reader.hosts[name].run(NUMPY_VERSION, "student") for name in HOSTS}
    assert ws01.succeeds("pgrep -f '[j]ob.py'")
    assert ws01.run("sort -u job.log | grep -v nohup", "student") == OLD_NUMPY

    # The page's way to stay on the old version.
    terminal.run("labrig rollback && git restore --source HEAD~ labrig.lock && labrig rollback --release")
    assert "2 up to date" in terminal.run("labrig plan")
    users_get_the_old_version()


def test_offline_lab(reader, boot, usb_drive):
    connected, console = reader.hosts["controller"], boot(usb_drive)
    reader.hosts["console"] = console
    # Only the offline controller can log in to the hosts.
    connected.run("mv .ssh /media/usb", "admin")
    console.run("mv /media/usb/.ssh .", "admin")
    for name in ("console", *HOSTS):
        reader.hosts[name].run(NO_NETWORK)

    reader.follow("guides/offline-lab.md")

    assert all(reader.hosts[name].succeeds(NUMPY_VERSION, "student") for name in HOSTS)

    # A later change travels the same way.
    reader.terminal().write("host_vars/ws02.yml", "python_packages: [numpy, tabulate]\n")
    reader.terminal().type("labrig bundle wheels --machine machines/ws.yml --as workstations")
    reader.terminal().run("tar -cf /media/usb/lab.tar -C ~ lab")
    reader.terminal(host="console").run("tar -xf /media/usb/lab.tar -C ~ && labrig deploy")
    assert reader.hosts["ws02"].succeeds("/opt/labrig/bin/python -c 'import tabulate'", "student")
