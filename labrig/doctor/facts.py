"""The facts about a machine on which something failed, from the host if there is one and from the log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from labrig.catalogue import Catalogue, Row
from labrig.component.gpus import Gpu, gpu_of
from labrig.machine.diagnostics import Diagnostics
from labrig.machine.installation import Generation
from labrig.machine.model import Card, Machine
from labrig.plan.model import HostPlan
from labrig.versions import numbers, within


class Unknown(Exception):
    """The available facts cannot answer the question."""


@dataclass(frozen=True)
class Facts:
    """`is_own_step` is set if the failure is of labrig's own commands, which run on the host with its stack."""

    catalogue: Catalogue
    host: Machine | None = None
    plan: HostPlan | None = None
    clues: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    is_own_step: bool = False

    @property
    def machine(self) -> Machine:
        if not self.host:
            raise Unknown
        return self.host

    @property
    def probed(self) -> Machine:
        """Return the machine only if it was probed. A described machine has no facts about modules or toolkits."""
        if self.machine.described:
            raise Unknown
        return self.machine

    @property
    def diagnostics(self) -> Diagnostics:
        if not self.machine.diagnostics:
            raise Unknown
        return self.machine.diagnostics

    @property
    def has_kernel_modules(self) -> bool:
        """Return whether the driver is a kernel module here. Windows has none, and WSL2 uses Windows' driver."""
        return self.machine.release.id != "windows" and not self.machine.wsl

    @property
    def gpus(self) -> list[Gpu]:
        """Return all GPUs, used or not, since a program outside labrig's environments sees them all."""
        if self.plan and self.plan.gpus:
            return self.plan.gpus
        if not self.host and "card" in self.clues:
            cards: Sequence[Card] = [Card("", "10de:", arch=self.clues["card"][0], name="the log's GPU")]
        elif not self.host and "gfx" in self.clues:
            cards = [Card("", "1002:", arch=self.clues["gfx"][0], name="the log's GPU")]
        else:
            cards = self.machine.cards
        return [gpu_of(card, card.vendor, self.catalogue, {}) for card in cards if card.vendor]

    def gpus_of(self, vendor: str) -> list[Gpu]:
        return [gpu for gpu in self.gpus if gpu.vendor == vendor and gpu.family and not gpu.vulkan_only]

    def family(self, gpu: Gpu) -> Row:
        return self.catalogue.row("families", name=gpu.family) or {}

    @property
    def live(self) -> dict[tuple[str, str], Generation]:
        return dict(self.machine.installation_at(self.plan.root if self.plan else "").live)

    @property
    def _torch_variants(self) -> list[Row]:
        """Return torch's builds for the host's processor. Those for aarch64 have kernels for fewer GPUs."""
        rows = self.catalogue.rows("torch_variants")
        if not self.host or self.host.processor != "aarch64":
            return rows
        vendors = {row["name"]: row["vendor"] for row in rows}
        return [{"vendor": vendors.get(row["name"]), **row} for row in self.catalogue.rows("aarch64_torch_variants")]

    def targets_of(self, version: str, variant: str) -> list[str] | None:
        """Return the GPU targets that a build of torch has kernels for."""
        rows = [row for row in self._torch_variants if row["name"] == variant]
        release = ".".join(map(str, numbers(version)[:2]))
        return next((row.get("targets") for row in rows if within(release, row.get("torch", ""))), None)

    def suspect_builds(self, vendor: str) -> dict[str, list[str]]:
        """Return the targets of the torch build that the log names, or else of every candidate build."""
        if vendor == "nvidia" and "built_for" in self.clues:
            return {"the log's torch": self.clues["built_for"][0].split()}
        rows = [row for row in self._torch_variants if row["vendor"] == vendor and "targets" in row]
        if "build" in self.clues and rows:
            version, variant = self.clues["build"]
            names = [row["name"] for row in rows]
            # A CUDA build that is older than any in the catalogue has the same kernels as the oldest there.
            listed = max(variant, min(names, key=numbers), key=numbers) if variant.startswith("cu") else variant
            if listed in names and (targets := self.targets_of(version, listed)):
                return {f"torch {version}+{variant}": targets}
        builds: dict[str, list[str]] = {}
        for row in rows:
            builds.setdefault(f"torch's {row['name']} build", row["targets"])
        return builds
