"""Stand-ins for what a container cannot have: a PCI card, a kernel module, and a running driver."""

import struct

from tests.hosts.vendor_repository import STAND_INS

RTX_3090, RX_6800 = "10de:2204", "1002:73bf"
KERNEL = "6.99.0-test"


def pci_tree(folder, pci):
    """Return the nspawn argument that puts a single card on a host's PCI bus."""
    add_pci_device(folder, "0000:01:00.0", pci, "030000")
    return f"--bind-ro={folder / 'pci'}:/sys/bus/pci/devices"


def add_pci_device(folder, address, pci, pci_class):
    device = folder / "pci" / address
    device.mkdir(parents=True)
    vendor, product = pci.split(":")
    for name, value in {"vendor": vendor, "device": product, "class": pci_class, "revision": "a1"}.items():
        (device / name).write_text(f"0x{value}\n")
    (device / "config").write_bytes(struct.pack("<HH", int(vendor, 16), int(product, 16)).ljust(256, b"\0"))
    return device


def kfd_tree(folder, pci, target_version):
    """Return the nspawn argument that makes amdgpu seem to offer the card for computing."""
    node = folder / "class/kfd/kfd/topology/nodes/1"
    node.mkdir(parents=True)
    properties = {
        "simd_count": 120,
        "gfx_target_version": target_version,
        "device_id": int(pci[5:], 16),
        "location_id": 256,
    }
    (node / "properties").write_text("".join(f"{name} {value}\n" for name, value in properties.items()))
    return f"--bind-ro={folder / 'class'}:/sys/class"


def add_kernel(host, version=KERNEL):
    host.run(f"mkdir -p /lib/modules/{version} && touch /boot/vmlinuz-{version}")


def add_grub_menu(host, *kernels, default=0):
    """Write a GRUB menu that only root may read, as on a real host."""
    entries = "".join(f"menuentry 'Linux {kernel}' {{\n\tlinux /boot/vmlinuz-{kernel}\n}}\n" for kernel in kernels)
    host.write("/boot/grub/grub.cfg", f'set default="{default}"\n{entries}', "600")


def add_secure_boot(host, *enrolled, waiting=()):
    variable = "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
    host.run(
        f"mount -t tmpfs none /sys/firmware && mkdir -p $(dirname {variable}) && printf '\\6\\0\\0\\0\\1' >{variable}"
    )
    old, new = ("".join(f"  Serial Number:\n    {serial}\n" for serial in serials) for serials in (enrolled, waiting))
    script = f"case $1:$(id -u) in --list-enrolled:*) echo '{old}' ;; --list-new:0) echo '{new}' ;; esac"
    host.write("/usr/local/bin/mokutil", f"#!/bin/sh\n{script}\n", "755")


def add_running_driver(host, version):
    host.write("/usr/local/bin/nvidia-smi", (STAND_INS / "nvidia-smi").read_text(), "755")
    host.write("/run/nvidia-loaded", version)


def add_cuda_library(host, major=13):
    """Install a stand-in for libcuda, which the check before torch's download opens."""
    command = f"gcc -shared -fPIC -DCUDA_MAJOR={major} -x c - -o /usr/lib/x86_64-linux-gnu/libcuda.so.1"
    host.run(command, stdin=(STAND_INS / "libcuda.c").read_bytes())


def claim_to_be(host, name, version):
    host.run(f"rm /etc/os-release; printf 'ID={name}\\nVERSION_ID={version}\\n' >/etc/os-release")
