"""Conditions on the GPU's driver."""

from collections.abc import Iterator

from labrig.doctor.conditions.registry import condition
from labrig.doctor.facts import Facts, Unknown
from labrig.machine.drivers import Boot, Module
from labrig.versions import numbers


def _module(facts: Facts) -> Module | None:
    """Return the NVIDIA module on disk for the running kernel."""
    boot = facts.machine.drivers.boot
    return boot.modules.get((boot.kernel, "nvidia"))


def _version(facts: Facts) -> str | None:
    module = _module(facts)
    return facts.machine.nvidia.version or facts.machine.nvidia.loaded or (module.version if module else None)


def _wrong_modules(facts: Facts, kind: str) -> Iterator[str]:
    module = _module(facts)
    present = facts.machine.nvidia.modules or (module and ("open" if module.is_open else "proprietary"))
    for gpu in facts.gpus_of("nvidia"):
        if kind not in facts.family(gpu)["driver"]["modules"]:
            if facts.machine.described and facts.has_kernel_modules:
                raise Unknown
            if present == kind:
                yield f"the host has the {kind} modules, which cannot drive {gpu}"


@condition("NVIDIA's driver is installed")
def driver(facts: Facts) -> Iterator[str]:
    if version := _version(facts):
        yield f"the driver is {version}"


@condition("the loaded NVIDIA module is not the version on disk")
def stale_module(facts: Facts) -> Iterator[str]:
    loaded, module = facts.probed.nvidia.loaded, _module(facts)
    if loaded and module and module.version not in (None, loaded):
        yield f"{loaded} is loaded, and {module.version} is on disk"


@condition("the host's own nvidia-smi works")
def driver_works(facts: Facts) -> Iterator[str]:
    if version := facts.probed.nvidia.version:
        yield f"nvidia-smi works on the host itself, with the driver {version}"


@condition("the driver is older than 580, the first that runs CUDA 13")
def old_driver(facts: Facts) -> Iterator[str]:
    if not (version := _version(facts)):
        raise Unknown
    if numbers(version)[0] < 580:
        yield f"the driver is {version}"


@condition("the open kernel modules are installed for a GPU older than Turing")
def open_modules_on_old_card(facts: Facts) -> Iterator[str]:
    return _wrong_modules(facts, "open")


@condition("the proprietary kernel modules are installed for a Blackwell GPU")
def proprietary_modules_on_new_card(facts: Facts) -> Iterator[str]:
    return _wrong_modules(facts, "proprietary")


@condition("the driver's branch is newer than the last branch that supports the GPU")
def branch_dropped_card(facts: Facts) -> Iterator[str]:
    if version := _version(facts):
        for gpu in facts.gpus_of("nvidia"):
            newest = facts.family(gpu)["driver"].get("newest")
            if newest and numbers(version)[0] > numbers(newest)[0]:
                yield f"the driver is {version}, and {newest} is the last branch for {gpu}"


@condition("the driver's branch is older than the first branch that supports the GPU")
def branch_before_card(facts: Facts) -> Iterator[str]:
    if version := _version(facts):
        for gpu in facts.gpus_of("nvidia"):
            need = facts.family(gpu)["driver"]
            if numbers(version) < numbers(oldest := need.get("oldest_by_target", {}).get(gpu.arch, need["oldest"])):
                yield f"the driver is {version}, and {gpu} needs {oldest} or later"


@condition("Secure Boot is on, and does not trust the module's key")
def secure_boot_rejects(facts: Facts) -> Iterator[str]:
    boot = facts.machine.drivers.boot
    if boot.secure and facts.machine.described and facts.has_kernel_modules:
        yield "Secure Boot is on, and a fresh system has no key enrolled"
    for (kernel, _), module in boot.modules.items():
        if kernel == boot.kernel and not boot.accepts(module):
            flaw = "a key that is not enrolled" if module.signing_key else "no signature"
            yield f"Secure Boot is on, and {module.path} has {flaw}"


@condition("the module's key has been imported, and waits to be confirmed at the next boot")
def enrolment_waits(facts: Facts) -> Iterator[str]:
    # Without a real host this is not offered as a possible cause, since whoever imported a key knows of it.
    boot = facts.host.drivers.boot if facts.host else Boot()
    for module in boot.modules.values():
        if not boot.accepts(module) and boot.waits_to_enrol(module.signing_key):
            yield f"mokutil has a request to enrol the key of {module.path}"


@condition("the running kernel has no NVIDIA module")
def no_module(facts: Facts) -> Iterator[str]:
    if facts.has_kernel_modules and facts.probed and not (_version(facts) or _module(facts)):
        yield f"kernel {facts.machine.drivers.boot.kernel} has no nvidia module"


@condition("the host has NVSwitches, and Fabric Manager is not running")
def no_fabric_manager(facts: Facts) -> Iterator[str]:
    fabric = facts.machine.drivers.fabric
    if fabric and not fabric.is_running:
        yield f"Fabric Manager {fabric.version} is not running" if fabric.version else "Fabric Manager is not installed"


@condition("the host's kernel is known")
def kernel(facts: Facts) -> Iterator[str]:
    boot = facts.probed.drivers.boot
    if boot.kernel:
        yield f"the kernel is {boot.kernel}, and {boot.next_kernel} boots next"


@condition("a local account is not in the render group")
def outside_render_group(facts: Facts) -> Iterator[str]:
    state = facts.probed.drivers
    group = state.render_group
    if group is not None and (outside := [user for user in state.local_users if user not in group]):
        yield f"the render group lacks {', '.join(outside)}"
