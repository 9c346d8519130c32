"""The base interpreter of an environment, and uv."""

from dataclasses import replace

from labrig.api import (
    Choice,
    Context,
    HostError,
    Interpreter,
    Packages,
    Prerequisite,
    Proof,
    Refusal,
    Remote,
    Runtime,
    Settings,
    Step,
    Wheel,
    matches,
    minor,
    numbers,
    uv_path,
    within,
)

# The oldest Python that runs labrig's worker.
OLDEST = ">=3.10"


class Python(Prerequisite):
    name = "python"
    needs = ("build-tools",)
    pinned_by = ("python_version", "python_path")

    def follows(self, settings: Settings) -> dict[str, str]:
        return {"python": ""}

    def choose(self, context: Context) -> Choice:
        choice = self._named(context) or self._find_or_fetch(context)
        assert choice.version
        return replace(
            choice,
            install=Packages(),
            proof=Proof("python", {"version": choice.version}, per_gpu=False),
            wanted_tools=("TLS certificates", "VC++ runtime"),
            steps=(*_uv_steps(context), *choice.steps),
            pin={"version": choice.version, "system": context.system.name},
        )

    def _named(self, context: Context) -> Choice | None:
        if not (interpreter := context.named_interpreter()):
            return None
        if error := _version_error(context, interpreter.version):
            raise Refusal(
                "python-version",
                f"python_path is Python {interpreter.version}, {error}",
                "set python_path to another Python",
            )
        if _needs_headers(context) and not interpreter.headers:
            raise Refusal(
                "no-python-headers", f"{interpreter.path} has no Python.h", "install that Python's development headers"
            )
        return _keep(context, interpreter, "set by python_path")

    def _find_or_fetch(self, context: Context) -> Choice:
        versions = [version for version in _candidates(context) if not _version_error(context, version)]
        if not versions:
            wanted = _candidates(context)[0]
            message = f"Python {wanted} cannot be used, {_version_error(context, wanted)}"
            raise Refusal("python-version", message, "change python_version")
        present = [
            found for version in versions for found in context.machine.interpreters if matches(found.version, version)
        ]
        # An offline host may use any suitable Python that it has. Other hosts need the preferred version.
        if not context.settings["offline"]:
            present = [found for found in present if matches(found.version, versions[0])]
        if complete := next((found for found in present if found.headers), None):
            return _keep(context, complete, f"{complete.path} suits the stack")
        if present and context.cannot_install and not _needs_headers(context):
            return _keep(
                context, present[0], f"{present[0].path} suits the stack, although its headers are not installed"
            )
        if context.settings["offline"]:
            message = f"the host is offline, and has no Python {versions[0]} with its headers"
            raise Refusal("no-python", message, "install that Python with its headers, or set python_path")
        return _fetch(context, versions[0], lacks_only_headers=bool(present))


def _candidates(context: Context) -> list[str]:
    if wanted := context.settings.pinned("python_version"):
        return [wanted]
    present = sorted(
        context.machine.interpreters, key=lambda found: (found.headers, numbers(found.version)), reverse=True
    )
    row = context.system.row or {}
    packaged = [row["python"]] if "python" in row and not context.cannot_install else []
    versions = [
        *(minor(found.version) for found in present),
        *packaged,
        *(row["version"] for row in context.catalogue.rows("python")),
    ]
    locked = [pin["version"] for pin in context.pins if pin.get("system") == context.system.name and "version" in pin]
    return list(dict.fromkeys([*locked, *versions]))


def _version_error(context: Context, version: str) -> str | None:
    wanted = context.settings.pinned("python_version")
    if not matches(version, wanted):
        return f"but python_version is {wanted}"
    for need in context.needs.get("python", ()):
        if not within(minor(version), need.specifier):
            return f"because {need.reason}"
    needs = {"labrig": OLDEST} | {name: choice.python for name, choice in context.chosen.items()}
    return next((f"because {name} needs {span}" for name, span in needs.items() if not within(version, span)), None)


def _needs_headers(context: Context) -> bool:
    return any(choice.needs_python_headers for choice in context.chosen.values())


def _keep(context: Context, interpreter: Interpreter, why: str) -> Choice:
    # A security update of the system's Python must not replace the environment.
    version = context.settings.pinned("python_version") or minor(interpreter.version)
    return Choice("keep", why, version, runtime=Runtime(interpreter))


def _fetch(context: Context, version: str, lacks_only_headers: bool) -> Choice:
    row = context.system.row
    packages = row["python_packages"] if row and row.get("python") == version and not context.cannot_install else []

    def run(remote: Remote) -> None:
        if not (packages and lacks_only_headers):
            try:
                return context.system.download_python(remote, uv_path(context), version, context.path("python"))
            except HostError:
                if not packages:
                    raise
                remote.report(f"uv could not download Python; installing {', '.join(packages)}")
        return context.packages.install(remote, packages)

    installer = "uv or the package manager" if packages else "uv"
    why = f"the host has no Python {version} with headers, so {installer} installs it"
    if packages and lacks_only_headers:
        why = f"the host's Python {version} lacks its headers"
    step = Step(f"python-{version}", f"Install Python {version}", why, run, replan=True, installs="python")
    return Choice("download", why, version, runtime=Runtime(None), steps=(step,))


def _uv_steps(context: Context) -> tuple[Step, ...]:
    path, settings = uv_path(context), context.settings
    if path in (context.machine.commands.get("uv"), *map(context.path, context.installation.files)):
        return ()
    row = context.system.uv
    wheel = Wheel(
        f"uv=={row['version']}",
        row["platform"],
        row["sha256"],
        context.wheelhouse,
        settings["python_index_url"],
        settings["offline"],
    )
    why = "uv creates the Python environments; the controller downloads it and sends it to the host"

    def run(remote: Remote) -> None:
        remote.send_program(wheel, f"uv{context.system.program_suffix}", path)

    return (Step("uv", f"Install uv {row['version']}", why, run, replan=True),)
