"""The base class of the applications that run from a checkout and serve a web page."""

import ipaddress
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any, ClassVar

from labrig.api import (
    Address,
    Application,
    Checkout,
    Choice,
    Context,
    Problem,
    Proof,
    Refusal,
    Row,
    Service,
    Settings,
    Source,
    SourceRequest,
    Tree,
)

from ..torch.extensions import backend, known_releases
from .adoption import adopted_choice

Entry = Mapping[str, Any]
FOR_OPENCV = ("libGL", "GLib")
_FOR_USERS_VENV = ("pip", "uv")


class WebApplication(Application):
    needs = ("torch",)
    takes = ("version", "source", "ref", "patches")

    tools: ClassVar[tuple[str, ...]] = ()
    address_flag: ClassVar[str]
    status_path: ClassVar[str]
    """The URL path that is requested to check that the service is up."""
    reserved: ClassVar[Mapping[str, str]]
    """Flags that `<name>_args` may not have, each with what to do instead."""

    @abstractmethod
    def set_up(self, context: Context, row: Row, tree: Tree, choice: Choice) -> Choice:
        """Return `choice` with the Checkout of `tree` and its proof added."""

    def conflicts(self, settings: Settings) -> Iterator[tuple[str, str]]:
        name = self.name
        reserved = {self.address_flag: f"set {name}_host", "--port": f"set {name}_port", **self.reserved}
        for word in settings[f"{name}_args"]:
            if (flag := word.partition("=")[0]) in reserved:
                yield f"{name}_args", f"expected no {flag}; {reserved[flag]}"
            elif flag.startswith("-") and " " in flag:
                # The message omits the rest of the item, which could be a password.
                yield f"{name}_args", f"expected a list with one word in each item, found more after {flag.split()[0]}"
        if not _is_address(host := settings[f"{name}_host"]):
            yield f"{name}_host", f"expected an IP address such as 0.0.0.0, found {host!r}"
        for environment, overrides in settings["environments"].items():
            if environment != name and name in _components_in(overrides or {}):
                yield "environments", f"expected no {name} in {environment}; {name} always gets its own environment"

    def choose(self, context: Context) -> Choice:
        row = known_releases(context, self.name)[0]
        choice = Choice(
            "download", "", row["version"], evidence=context.evidence(row, "pytorch"), pin={"version": row["version"]}
        )
        if source := context.source:
            choice = replace(choice, version=source.identity[:12], evidence="documented")
        if source and source.is_wheel:
            raise Refusal("wheel-as-source", f"{source.name} is a wheel", "name a repository, a folder or an archive")
        tree = Tree("", source or Source.git(self.upstream, row["commit"]), requirements=row["requirements"])
        choice = self.set_up(context, row, tree, choice)
        if context.vulkan_only and backend(context) == "cpu":
            choice = replace(
                choice, remarks=(*choice.remarks, f"on the CPU, because torch cannot use {context.gpus[0]}")
            )
        if context.adopted:
            return adopted_choice(context, choice)
        assert isinstance(choice.install, Checkout)
        clones = any(tree.source.kind == "git" for tree in choice.install.trees) and not context.settings["offline"]
        return replace(
            choice,
            install=replace(choice.install, packages=(*choice.install.packages, *_FOR_USERS_VENV)),
            why=f"{choice.why}; from {source.name}" if source else choice.why,
            tools=context.require(*self.tools, *choice.tools, *(["git"] if clones else [])),
            service=self._service(context) if context.own("service") else None,
            notes=(*choice.notes, *self._exposure_warning(context)),
        )

    def _service(self, context: Context) -> Service:
        address, device = Address.of(context.settings, self.name), "cpu" if backend(context) == "cpu" else "cuda"
        options = asdict(address.for_local_clients) | {"path": self.status_path, "device": device}
        return Service(
            self.name,
            self.name,
            (self.address_flag, address.host, "--port", str(address.port)),
            Proof("web_service", options, per_gpu=False),
            address,
            env={"LABRIG_APP_DATA": context.data(self.name)},
        )

    def _exposure_warning(self, context: Context) -> Iterator[Problem]:
        if context.own("service") and not (address := Address.of(context.settings, self.name)).is_loopback:
            message = f"{self.name} listens on {address.host}, and labrig gives it no password"
            yield Problem("open-service", message, "keep the service behind a firewall or a proxy", needs_action=False)


def shared_models(context: Context, *folder: str) -> str:
    path = context.settings.pinned("diffusion_models_path")
    return context.system.path(context.machine.expand(path) if path else context.path("models", "diffusion"), *folder)


def request_of(entry: Entry, known: Row | None) -> SourceRequest | None:
    """Return the source that a setting's entry asks for in place of the catalogue's commit, if any."""
    location = entry.get("source") or (known["git"] if known and entry.get("ref") else None)
    return SourceRequest(location, entry.get("ref")) if location else None


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def _components_in(overrides: Mapping[str, Any]) -> list[str]:
    lists = [overrides.get(name) for name in ("stack", "stack_extra")]
    return [name for names in lists if isinstance(names, list) for name in names]
