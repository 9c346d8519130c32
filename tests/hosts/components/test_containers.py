"""The component `containers`, with Debian's real Podman and Docker inside a test host.

The GPUs' devices have the numbers of /dev/null, and NVIDIA's toolkit and repository are stand-ins.
"""

import json
from pathlib import Path

import pytest

from tests.hosts import images
from tests.hosts.drivers.test_nvidia_under_dnf import turn_into
from tests.hosts.fake_hardware import RTX_3090, RX_6800, add_pci_device, kfd_tree, pci_tree
from tests.hosts.nspawn import free_port, wait_until
from tests.hosts.vendor_repository import FOLDER, VendorRepository

STAND_INS = Path(__file__).parents[1] / "fake_container_toolkit"
CDI_FILE = "/var/run/cdi/nvidia.yaml"
# A test host shares the network of the machine that runs the tests, so Docker gets a network of its own.
DOCKER_UNIT = "[Service]\nPrivateNetwork=yes\nPrivateMounts=no\n"
DOCKER_SETTINGS = json.dumps({"bridge": "none", "iptables": False, "ip6tables": False, "ip-forward": False})
# A user namespace may mount /proc only if some /proc has nothing mounted over it, and nspawn covers parts of its own.
WHOLE_PROC = "proc /run/whole-proc proc defaults 0 0\n"
# A test host may change no sysctl, and may have no cgroup controllers.
PODMAN_SETTINGS = "[containers]\ndefault_sysctls = []\npids_limit = 0\n"
MAKE_IMAGE = """set -e; cd $(mktemp -d); mkdir -p usr/bin usr/lib usr/lib64; ln -s usr/bin usr/lib usr/lib64 .
for file in /bin/sh /bin/sleep $(ldd /bin/sleep | grep -o '/[^ ]*'); do install -D $file .$file; done
tar c . | {} import - localhost/thesis"""
PODMAN_RUN = "podman run --rm --network none --device=nvidia.com/gpu=all --security-opt=label=disable localhost/thesis"


@pytest.fixture
def start(boot, site, monkeypatch):
    """Return a function that starts `ws`, a host that can run containers of its own."""
    monkeypatch.setenv("SYSTEMD_NSPAWN_UNIFIED_HIERARCHY", "1")

    def start(*arguments, for_docker=False):
        nesting = [
            "--system-call-filter=@keyring bpf",
            "--bind=/dev/fuse",
            *["--capability=CAP_NET_ADMIN"] * for_docker,
        ]
        host = boot(*nesting, *arguments, packages=images.WITH_PACKAGING)
        host.write("/etc/systemd/system/docker.service.d/test.conf", DOCKER_UNIT)
        host.write("/etc/docker/daemon.json", DOCKER_SETTINGS)
        host.write("/etc/containers/containers.conf.d/test.conf", PODMAN_SETTINGS)
        host.write("/etc/fstab", WHOLE_PROC)
        host.run("mkdir /run/whole-proc && mount /run/whole-proc")
        site.hosts(ws=host.variables())
        site.settings(stack=["containers"])
        return host

    return start


@pytest.fixture
def start_nvidia(start, site, tmp_path):
    """As `start`, with two cards, their driver, and the site's mirror of the toolkit's repository."""

    def start_nvidia(**options):
        add_pci_device(tmp_path, "0000:02:00.0", RTX_3090, "030000")
        host = start(pci_tree(tmp_path, RTX_3090), **options)
        host.write("/usr/bin/nvidia-smi", stand_in("nvidia-smi"), "755")
        host.write("/etc/tmpfiles.d/nvidia.conf", "".join(f"c /dev/nvidia{n} 0666 - - - 1:3\n" for n in (0, 1)))
        host.run("systemd-tmpfiles --create nvidia.conf && touch /usr/lib/libnvidia-ml.so.580.95.05")
        repository = VendorRepository(host, free_port())
        repository.publish_key("gpgkey")
        mirror = {"container_toolkit_repository_url": repository.url}
        site.hosts(ws=host.variables() | mirror | {"container_toolkit_repository_fingerprint": repository.fingerprint})
        return host, repository

    return start_nvidia


def stand_in(name):
    return (STAND_INS / name).read_text()


def publish_debs(repository):
    folder, base, hook = "stable/deb/amd64", "nvidia-container-toolkit-base", "nvidia-container-runtime-hook"
    repository.add_deb(folder, base, "1.20.0-1", {"/usr/bin/nvidia-ctk": stand_in("nvidia-ctk")})
    repository.add_deb(folder, "nvidia-container-toolkit", "1.20.0-1", {f"/usr/bin/{hook}": stand_in(hook)}, base)
    repository.sign_debs(folder, "NVIDIA")


def checks_of(site, expect=0):
    checks = site.json("verify", expect=expect)["ws"]["checks"]
    return [(check["name"], check["gpu"], check["passed"]) for check in checks if check["component"] == "containers"]


def drift_of(site):
    return " ".join(finding["message"] for finding in site.json("status", expect=3)["ws"]["drift"])


def test_rootless_podman_gets_nvidias_gpus_follows_the_driver_and_leaves_images_behind(start_nvidia, site):
    host, repository = start_nvidia()
    publish_debs(repository)
    # Podman's manual suggests this line, which takes the upper half of all ids.
    host.run("sed -i -e '1i containers:2147483647:2147483648' -e /^student:/d /etc/subuid /etc/subgid")
    leftover = f"deb {repository.url}/stable/deb/amd64 /\n"
    host.write("/etc/apt/sources.list.d/nvidia.list.distUpgrade", leftover)
    host.write(
        "/etc/apt/sources.list.d/nvidia.sources", f"Enabled: no\nTypes: deb\nURIs: {leftover[4:-3]}\nSuites: /\n"
    )
    stale = {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu"}
    mount = {"hostPath": "/usr/lib/libnvidia-ml.so.535", "containerPath": "/usr/lib/libnvidia-ml.so.535"}
    host.write(
        "/etc/cdi/nvidia.json",
        json.dumps(stale | {"devices": [{"name": "all", "containerEdits": {"mounts": [mount]}}]}),
    )

    assert "/etc/cdi/nvidia.json refers to /usr/lib/libnvidia-ml.so.535" in site.deploy()

    host.run(MAKE_IMAGE.format("podman"), "student")
    assert host.run(f"{PODMAN_RUN} nvidia-smi -L", "student") == host.run("nvidia-smi -L") != ""
    assert host.run("podman unshare cat /proc/self/uid_map", "student").split()[-1] == "65536"
    assert host.run("find /proc /var/lib/labrig -maxdepth 1 -user labrig-containers -o -name 'proof.*'; true") == ""
    before = host.sessions_of("admin")
    site.deploy()
    assert host.sessions_of("admin") == before + 1
    shown = site.json("status")["ws"]["components"]["containers"]
    assert (shown["variant"], shown["version"]) == ("podman", host.run("podman --version").split()[-1])

    # A new driver reaches the CDI file without labrig, which then wants a new proof. The proof misses no card.
    host.run(
        "touch /etc/hidden-gpu; mv /usr/lib/libnvidia-ml.so.580.95.05 /usr/lib/libnvidia-ml.so.595.10.01; ldconfig"
    )
    wait_until(lambda: host.succeeds(f"grep 595.10.01 {CDI_FILE}"), "the new CDI file")
    assert "Prove containers" in drift_of(site)
    assert checks_of(site, expect=1)[-2:] == [("GPU", "0000:01:00.0", True), ("GPU", "0000:02:00.0", False)]
    host.run("rm /etc/hidden-gpu; systemctl disable --now labrig-nvidia-cdi.path")
    assert "would miss driver changes" in drift_of(site)
    site.deploy()

    site.settings(stack=[])
    host.run("loginctl enable-linger student")
    host.run("podman run --detach --name job --network none --stop-signal KILL localhost/thesis sleep 600", "student")
    assert "of student uses containers" in site.deploy(expect=3)
    host.run("podman stop job", "student")
    site.deploy()

    leftovers = "/usr/bin/podman /usr/bin/nvidia-ctk /etc/systemd/system/labrig* /etc/apt/*/labrig* /var/run/cdi/*"
    assert host.attempt(f"ls -d {leftovers}; id labrig-containers; grep ^component /var/lib/labrig/added").stdout == ""
    host.run("ls /etc/cdi/nvidia.json && grep ^student: /etc/subuid")
    host.run("grep -r thesis .local/share/containers/storage/*-images/images.json", "student")
    assert site.json("plan")["ws"]["status"] == "ok"


@pytest.mark.slow
def test_a_docker_that_is_there_is_kept_and_never_restarted_under_a_container(start_nvidia, site):
    host, repository = start_nvidia(for_docker=True)
    publish_debs(repository)
    host.run("apt-get update && apt-get install --yes --no-install-recommends docker.io docker-cli fuse-overlayfs")
    host.run(MAKE_IMAGE.format("docker"))
    host.run("docker run --detach --name job --network none --stop-signal KILL localhost/thesis sleep 600")

    reloads = "journalctl --identifier systemd | grep -c 'Reload requested'"
    host.run("systemctl daemon-reload")
    before = int(host.run(reloads))

    assert "Docker must be restarted" in site.deploy(expect=3)

    assert int(host.run(reloads)) == before
    assert host.run("docker ps --format '{{.Names}}'") == "job"
    assert not host.succeeds("docker ps", "student")
    host.run("docker stop job")
    site.settings(stack=["containers"], docker_group_members=["student"])
    site.deploy()
    assert (
        host.run("docker run --rm --network none --gpus=all localhost/thesis nvidia-smi -L", "student").count("GPU-")
        == 2
    )
    assert not host.succeeds("command -v podman")

    site.run("labrig", "remove", "-y")

    assert not host.succeeds("command -v nvidia-ctk || ls /etc/systemd/system/labrig* || ls /var/lib/labrig/added")
    assert not host.succeeds("docker ps", "student")
    assert host.run("cat /etc/docker/daemon.json") == DOCKER_SETTINGS
    assert host.run("docker ps --all --format '{{.Names}}'; docker images --format '{{.Repository}}'").split() == [
        "job",
        "localhost/thesis",
    ]


@pytest.mark.slow
def test_an_amd_card_is_opened_through_the_render_group_and_directory_users_get_ids(start, site, tmp_path):
    bus = pci_tree(tmp_path, RX_6800)
    (tmp_path / "pci/0000:01:00.0/drm/renderD128").mkdir(parents=True)
    host = start(bus, kfd_tree(tmp_path, RX_6800, 100300))
    host.run("mkdir /dev/dri; for node in kfd dri/renderD128; do mknod -m 660 /dev/$node c 1 3; done")
    # systemd's user records stand in for a directory: NSS knows these users, and /etc/passwd does not.
    host.run("apt-get update && apt-get install --yes --no-install-recommends libnss-systemd")
    for name, uid in {"ada": 200001, "grace": 200002}.items():
        host.write(f"/etc/userdb/{name}.user", json.dumps({"userName": name, "uid": uid, "gid": 100}))
        host.run(f"ln -s {name}.user /etc/userdb/{uid}.user")
    host.run("install -d -o ada /home/ada")
    site.settings(stack=["containers"], container_users=["grace"])

    assert "the container cannot open /dev/kfd, /dev/dri/renderD128" in site.deploy(expect=1)
    assert "containers" not in site.json("status", expect=3)["ws"]["components"]
    host.run("chgrp render /dev/kfd /dev/dri/renderD128")
    site.deploy()

    options = site.json("plan")["ws"]["components"]["containers"]["why"].split("`")[1]
    host.run(MAKE_IMAGE.format("podman"), "student")
    host.run(f"{options} --rm --network none localhost/thesis sh -c ': <>/dev/kfd'", "student")
    starts = {int(host.run(f"getsubids {name}").split()[2]) for name in ("ada", "grace", "labrig-containers")}
    assert len(starts) == 3
    assert min(starts) > 2_000_200_000

    site.run("labrig", "remove", "-y")
    assert not host.succeeds("command -v podman || id labrig-containers || ls /var/lib/labrig/added")
    host.run("grep -r thesis .local/share/containers/storage/*-images/images.json", "student")


@pytest.mark.slow
def test_docker_is_installed_on_request_and_removed_without_its_data(start, site):
    host = start(for_docker=True)
    site.settings(stack=["containers"], container_runtime="docker", docker_group_members=["student"])
    site.deploy()
    assert checks_of(site) == [("container", None, True)]
    host.run(MAKE_IMAGE.format("docker"), "student")

    host.run("systemctl stop docker.socket docker.service")
    assert "Start Docker" in drift_of(site)
    site.settings(stack=["containers"], container_runtime="docker")
    site.deploy()
    assert [problem["code"] for problem in site.json("plan")["ws"]["problems"]] == ["docker-needs-root"]
    assert not host.succeeds("docker ps", "student")

    host.run("docker run --detach --name job --network none --stop-signal KILL localhost/thesis sleep 600")
    assert "uses containers" in site.json("remove", "-y", expect=3)["ws"]["busy"][0]
    host.run("docker stop job")
    site.run("labrig", "remove", "-y")

    assert not host.succeeds("command -v dockerd || grep -x dockerd /proc/[0-9]*/comm")
    host.run("grep -r thesis /var/lib/docker/image/*/repositories.json && ls /var/lib/docker/containers/*")


@pytest.mark.slow
def test_dnf_takes_the_toolkit_only_from_a_signed_list_and_the_cdi_file_returns_after_a_reboot(start_nvidia, site):
    host, repository = start_nvidia()
    host.run("apt-get update && apt-get install --yes --no-install-recommends podman uidmap passt fuse-overlayfs")
    turn_into(host, repository, "rocky", "10.1")
    folder, toolkit = "stable/rpm/x86_64", {"/usr/bin/nvidia-ctk": stand_in("nvidia-ctk")}
    repository.new_key("other")
    repository.add_rpm(folder, "nvidia-container-toolkit-base", "1.20.0", toolkit, key="other")
    sign = f"gpg --yes --armor --detach-sign --local-user ={{}} {FOLDER}/{folder}/repodata/repomd.xml"

    host.run(sign.format("other"))
    assert "GPG signature" in site.deploy(expect=1)
    assert not host.succeeds("command -v nvidia-ctk")
    host.run(sign.format("vendor"))
    site.deploy()

    boot_id = host.run("cat /proc/sys/kernel/random/boot_id")
    host.attempt("systemctl reboot")
    wait_until(lambda: host.succeeds(f"! grep {boot_id} /proc/sys/kernel/random/boot_id && ls {CDI_FILE}"), "the boot")
    assert [passed for _, _, passed in checks_of(site)] == [True] * 4

    site.settings(stack=[])
    site.deploy()
    assert not host.succeeds("command -v nvidia-ctk || ls /etc/yum.repos.d/labrig*")
    host.run("podman --version")
