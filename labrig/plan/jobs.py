"""What the requests to a host's worker have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from labrig.inputs.lock import SOURCE, Lock
from labrig.listing import first_few
from labrig.machine.installation import Generation
from labrig.plan.choices import Packages, Proof
from labrig.plan.context import Context
from labrig.plan.earlier_versions import earlier_versions
from labrig.plan.gpus import showing_only
from labrig.plan.proxy import proxy_env
from labrig.plan.stack import Stack
from labrig.versions import numbers
from labrig.work.sources import Source
from labrig.work.steps import Remote

IMPORTS = "imports"
"""The proof of `python_packages`, which runs on no GPU in particular."""


def job(
    context: Context, name: str, request: Mapping[str, Any], *, downloads: bool = False
) -> Callable[[Remote], None]:
    """A step's work. One that `downloads` is sent the wheelhouse first."""
    settings, wheelhouse = context.settings, context.wheelhouse
    request = {
        "root": context.root,
        "path": context.machine.account.path,
        "uv": uv_path(context),
        "offline": settings["offline"],
        "wheelhouse": wheelhouse is not None,
        "index": settings["python_index_url"],
        "proxy_env": proxy_env(settings),
        "keep": settings["keep_generations"],
        **request,
    }

    def run(remote: Remote) -> None:
        if wheelhouse and downloads:
            remote.send_folder(wheelhouse, context.path("wheelhouse"))
        remote.job(name, request)

    return run


def send_local(remote: Remote, context: Context, sources: Sequence[Source]) -> None:
    """Those that are on the controller, to where a job looks for them."""
    for source in sources:
        if source.local:
            remote.send_source(source, context.path("cache", "sources", source.identity))


def as_locked(source: Source, lock: Lock) -> Source:
    """A file that an upgrade has moved is known by its hash, so that no stored copy of the former file is used."""
    if source.sha256 or not source.asked or not (locked := lock.chosen(SOURCE, source.asked)):
        return source
    sha256 = locked[0].get("sha256")
    return replace(source, sha256=sha256, identity=sha256 if sha256 and locked[0].get("moved") else source.identity)


def source_request(source: Source) -> dict[str, Any]:
    return asdict(source) | {"local": None}


def uv_path(context: Context) -> str:
    row = context.system.rows("uv")[0]
    if numbers(context.machine.versions.get("uv", "0")) >= numbers(row["oldest_usable"]):
        return context.machine.commands["uv"]
    return context.path("tools", f"uv-{row['version']}{context.system.program_suffix}")


def packages_request(stack: Stack, names: Iterable[str]) -> dict[str, Any]:
    """An environment's interpreter, the packages below it, and where each of these parts is installed from."""
    installs = {name: it if isinstance(it := stack.chosen[name].install, Packages) else Packages() for name in names}
    layers = (it.install.layered_on for it in stack.chosen.values() if isinstance(it.install, Packages))
    base = next(filter(None, layers), None)
    return {
        "python": stack.runtime and stack.runtime.interpreter and stack.runtime.interpreter.path,
        "hashes": stack.lock.hashes(stack.platform) if stack.runtime else {},
        "earlier": earlier_versions(stack),
        "base": {"folders": base.package_folders if base else (), "packages": base.packages if base else {}},
        "parts": {
            name: {"indexes": list(map(asdict, install.indexes)), "constraints": install.constraints}
            for name, install in installs.items()
        },
    }


def part_request(name: str, stack: Stack) -> dict[str, Any]:
    """A component as a generation records it, with the runs of its proof."""
    choice, pin = stack.chosen[name], stack.pins.get(name)
    proof = choice.proof and proof_request(choice.proof, stack.context)
    part = {"version": choice.version, "variant": choice.variant, "proof": proof}
    return {**part, "pin": choice.pin, "asked": pin and pin.asked}


def proof_request(proof: Proof, context: Context) -> dict[str, Any]:
    gpus = context.gpus if proof.per_gpu else ()
    runs = [{"gpu": gpu.address, "arch": gpu.arch, "env": showing_only([gpu])} for gpu in gpus]
    return {
        "script": proof.script,
        "options": proof.options,
        "seconds": proof.seconds,
        "runs": runs or [{"gpu": None, "arch": None, "env": {}}],
    }


def identity(part: Mapping[str, Any]) -> list[Any]:
    """What of a part calls for a new generation when it changes. A newer labrig's proof does not."""
    proof = part["proof"]
    return [part["version"], part["variant"], proof["runs"] if proof and proof.get("script") != IMPORTS else None]


def why_replace(live: Generation | None, key: str, parts: Mapping[str, Mapping[str, Any]]) -> str | None:
    """Why the live generation will not do, if it will not."""
    if not live:
        return "nothing is installed yet"
    if damage := live.damage():
        return f"the live generation is damaged: {first_few(damage, 2)}"
    if live.record["key"] == key:
        return None
    changes = [f"{name} is removed" for name in live.parts if name not in parts]
    for name, part in parts.items():
        before, after = (
            " ".join(filter(None, identity(it)[:2])) if it else None for it in (live.parts.get(name), part)
        )
        if before != after:
            changes.append(f"{name} {before} becomes {after}" if before is not None else f"{name} is added")
        elif live.parts[name].get("artefact") != part.get("artefact"):
            changes.append(f"{name} needs another build")
        elif live.parts[name].get("contents") != part.get("contents"):
            changes.append(f"the sources or patches of {name} have changed")
    return ", ".join(changes) or "its settings, its patches or the hardware have changed"
