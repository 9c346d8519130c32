"""A test host with a kernel of its own: Debian 13 in QEMU, on UEFI firmware with Secure Boot."""

import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import bootstrap
from tests.hosts import images
from tests.hosts.nspawn import Host, free_port, wait_until

HERE = Path(__file__).parent
FIRMWARE = Path("/usr/share/OVMF/OVMF_CODE_4M.secboot.fd")
# These variables hold Microsoft's keys, as those of a new PC do.
FACTORY_VARIABLES = Path("/usr/share/OVMF/OVMF_VARS_4M.ms.fd")
TOOLS = {
    "qemu-system-x86_64": "qemu-system-x86",
    "qemu-img": "qemu-utils",
    "mcopy": "mtools",
    "sfdisk": "fdisk",
    "mke2fs": "e2fsprogs",
}
PACKAGES = (
    *images.WITH_PYTHON,
    *("udev", "kmod", "libpam-systemd", "curl", "gpg", "openssl", "python3-dev", "gcc", "libc6-dev", "dkms"),
    *("shim-signed", "grub-efi-amd64", "grub-efi-amd64-signed", "efibootmgr", "mokutil", "initramfs-tools", "zstd"),
    # Two flavours give GRUB two kernels to choose from, whichever versions the mirror has.
    *(f"linux-{part}-{flavour}" for part in ("image", "headers") for flavour in ("amd64", "cloud-amd64")),
)
BOOT_SECONDS = 1200
ENTER, DOWN = "\r", "\x1b[B"


def install_qemu():
    """Install QEMU and its firmware if missing. Only this slow test needs them, so bootstrap.py leaves them out."""
    missing = [package for command, package in TOOLS.items() if not shutil.which(command)]
    if not FIRMWARE.exists():
        missing.append("ovmf")
    if missing:
        bootstrap.apt_install(*missing)


def image():
    """Return a folder with the disk and the firmware's variables, as they are after the first boot."""
    return images.made_once(images.folder_named_after(PACKAGES, (HERE / "make_disk.sh").read_bytes()), _make_image)


def _make_image(folder):
    folder.mkdir()
    images.bootstrap(folder / "tree", PACKAGES)
    subprocess.run(["sh", HERE / "make_disk.sh", folder / "tree", folder / "disk"], check=True)
    shutil.rmtree(folder / "tree")
    shutil.copy(FACTORY_VARIABLES, folder / "variables")
    with Guest(folder, changes_the_image=True) as guest:
        guest.run("grub-install && update-grub")
        guest.power_off()


class Guest(Host):
    """A virtual machine that cannot open any connection, and is reached only by SSH on a loopback port."""

    def __init__(self, image, *, changes_the_image=False):
        self.port, self._read = free_port(), 0
        (images.CACHE / "running").mkdir(exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(dir=images.CACHE / "running"))
        self._log = self._folder / "console"
        disk, variables = f"file={image / 'disk'},format=raw", image / "variables"
        if not changes_the_image:
            overlay = self._folder / "disk"
            subprocess.run(
                ["qemu-img", "create", "-qf", "qcow2", "-F", "raw", "-b", image / "disk", overlay], check=True
            )
            disk, variables = f"file={overlay},format=qcow2", shutil.copy(variables, self._folder)
        self._keyboard, serial = socket.socketpair()
        command = [
            *("setpriv", "--pdeathsig", "KILL"),  # so that the guest ends even if pytest is killed
            *("qemu-system-x86_64", "-nodefaults", "-display", "none", "-m", "2048", "-accel", "tcg"),
            *("-machine", "q35,smm=on", "-global", "driver=cfi.pflash01,property=secure,value=on"),
            *("-drive", f"if=pflash,format=raw,readonly=on,file={FIRMWARE}"),
            *("-drive", f"if=pflash,format=raw,file={variables}"),
            *("-drive", f"if=virtio,cache=unsafe,{disk}"),
            *("-netdev", f"user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:{self.port}-:22"),
            *("-device", "virtio-net-pci,netdev=net,romfile=", "-device", "virtio-rng-pci"),
            *("-serial", "stdio"),
        ]
        with serial, self._log.open("wb") as log:
            self._qemu = subprocess.Popen(command, stdin=serial, stdout=log)

    def __enter__(self):
        try:
            self.wait_for_ssh()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._qemu.kill()
        self._qemu.wait()
        self._keyboard.close()
        print(self._log.read_text(errors="replace")[-4000:].replace("\x1b", " "))
        shutil.rmtree(self._folder)

    def ssh(self, user):
        # QEMU accepts a connection even while nothing in the guest listens.
        program, *arguments = super().ssh(user)
        return [program, "-oConnectTimeout=60", *arguments]

    def wait_for_ssh(self):
        wait_until(lambda: self._qemu.poll() is not None or self.succeeds("true"), "the guest's sshd", BOOT_SECONDS)
        assert self._qemu.poll() is None, "QEMU has ended"

    def power_off(self):
        self.attempt("systemctl poweroff --no-block")
        assert self._qemu.wait(BOOT_SECONDS) == 0

    def reboot_and_enrol_the_key(self, password):
        """Reboot and enrol the pending key in MokManager, as an administrator does at the machine's console."""
        self._read = self._log.stat().st_size
        self.attempt("systemctl reboot --no-block")
        self._answer("Press any key to perform MOK management", " ")
        self._answer("Enroll MOK", DOWN + ENTER)
        self._answer("View key 0", DOWN + ENTER)
        self._answer("Yes", DOWN + ENTER)
        self._answer("Password", password + ENTER)
        self._answer("Reboot", ENTER)
        self.wait_for_ssh()

    def _answer(self, prompt, keys):
        wait_until(lambda: prompt.encode() in self._log.read_bytes()[self._read :], repr(prompt), BOOT_SECONDS)
        self._read = self._log.read_bytes().index(prompt.encode(), self._read) + len(prompt)
        self._keyboard.sendall(keys.encode())
