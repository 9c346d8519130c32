"""Ollama, from upstream's archives or the site's, and its service."""

from collections.abc import Iterator
from dataclasses import replace

from labrig.api import (
    DEFAULT_ENVIRONMENT,
    Address,
    BinaryArchive,
    Catalogue,
    Choice,
    Component,
    Context,
    Problem,
    Proof,
    Refusal,
    Row,
    Service,
    Settings,
    Source,
    SourceRequest,
    key_of,
)

from ..llama_cpp.vulkan import cards_to_prove, visibility_notes
from .backends import Backend, choose_backend

# Each of upstream's archives is about 1.5 GB. It is stored, and unpacked from a copy.
MEGABYTES_PER_ARCHIVE = 8000
RESERVED_VARIABLES = {"OLLAMA_HOST": "ollama_host and ollama_port", "OLLAMA_MODELS": "ollama_models_path"}


class Ollama(Component):
    name = "ollama"
    auto = False
    takes = ("version", "source")
    pinned_by = ("ollama_version",)

    def source(self, settings: Settings, catalogue: Catalogue) -> SourceRequest | None:
        location = settings["ollama_source"]
        return SourceRequest(location) if location and not _mirror(settings) else None

    def conflicts(self, settings: Settings) -> Iterator[tuple[str, str]]:
        for name in sorted(RESERVED_VARIABLES.keys() & settings["ollama_env"].keys()):
            yield "ollama_env", f"expected no {name}; set {RESERVED_VARIABLES[name]}"
        if (settings["ollama_source"] or "").startswith("git@"):
            yield "ollama_source", "expected an archive or a folder of archives, because labrig does not compile Ollama"

    def choose(self, context: Context) -> Choice:
        settings, is_upstream = context.settings, not context.settings["ollama_source"]
        version = _version(context) if is_upstream or settings.pinned("ollama_version") else None
        row = context.catalogue.row("ollama", version=version) or context.catalogue.rows("ollama")[0]
        backend = choose_backend(context, row)
        archives = _archives(context, row, version, backend)
        serves = settings["ollama_service"] and context.environment == DEFAULT_ENVIRONMENT
        is_vulkan = backend.name == "vulkan"
        expected = {"backend": backend.name, "version": version, **(cards_to_prove(context) if is_vulkan else {})}
        return Choice(
            "download",
            backend.why,
            version or key_of(*(archive.identity for archive in archives))[:12],
            backend.name,
            evidence=context.evidence(row, backend.name) if is_upstream else "documented",
            install=BinaryArchive(
                archives,
                "ollama",
                runtime_env=_env(context, backend, serves=serves),
                program_env=backend.override,
                disk_megabytes=MEGABYTES_PER_ARCHIVE * len(archives) if is_upstream else 500,
            ),
            # Vulkan numbers its devices in its own way, so one run proves them all.
            proof=Proof("ollama", expected, per_gpu=backend.name in ("cuda", "rocm")),
            tools=backend.tools,
            service=_service(context, backend) if serves else None,
            notes=(*(_exposure_warning(settings) if serves else ()), *(visibility_notes(context) if is_vulkan else ())),
            pin={"version": version} if is_upstream else {},
        )


def _mirror(settings: Settings) -> str | None:
    """Return `ollama_source` if it is the URL of a folder that has upstream's files."""
    location: str = settings["ollama_source"] or ""
    return location.rstrip("/") if "://" in location and not SourceRequest(location).is_archive else None


def _version(context: Context) -> str:
    locked = next((pin["version"] for pin in context.pins), None)
    return str(context.own("version") or locked or context.catalogue.rows("ollama")[0]["version"]).removeprefix("v")


def _archives(context: Context, row: Row, version: str | None, backend: Backend) -> tuple[Source, ...]:
    source, kind, processor = context.source, context.system.kind, context.machine.processor
    platform = kind if processor == "x86_64" else f"{kind}-{processor}"
    if not (names := row["archives"].get(platform)):
        message = f"the catalogue's row for {row['version']} has no archive for {platform}"
        raise Refusal("no-archive", message, f"add {platform} to the row's archives")
    files = [names["base"], *([names["rocm"]] if backend.name == "rocm" and "rocm" in names else [])]
    if not source:
        folder = _mirror(context.settings) or row["url"].format(version=version)
        return tuple(Source.archive(f"{folder}/{file}") for file in files)
    if not source.local or not source.local.is_dir():
        return (source,)
    if lacking := [file for file in files if not (source.local / file).is_file()]:
        raise Refusal(
            "no-archive",
            f"{source.name} lacks {' and '.join(lacking)}",
            "add the missing archives, under their original names",
        )
    folder = source.name.rstrip("/")
    return tuple(
        replace(source, name=f"{folder}/{file}", identity=key_of(source.identity, file), local=source.local / file)
        for file in files
    )


def _env(context: Context, backend: Backend, *, serves: bool) -> dict[str, str]:
    settings, env = context.settings, dict(backend.env)
    if (flash_attention := settings.pinned("ollama_flash_attention")) is not None:
        env["OLLAMA_FLASH_ATTENTION"] = str(int(flash_attention))
    if backend.name != "cpu" and any(gpu.integrated for gpu in context.gpus):
        env["OLLAMA_IGPU_ENABLE"] = "1"
    if settings["offline"]:
        env["OLLAMA_NO_CLOUD"] = "1"
    if serves:  # so that `ollama run` finds the service
        env["OLLAMA_HOST"] = str(Address.of(settings, "ollama").for_local_clients)
    return {**env, **settings["ollama_env"]}


def _service(context: Context, backend: Backend) -> Service:
    settings = context.settings
    models = settings.pinned("ollama_models_path") or context.system.path(context.data("ollama"), "models")
    if not context.system.is_absolute(models):
        message = f"ollama_models_path is {models}, which is not an absolute path on {context.machine.release}"
        raise Refusal("wrong-folder", message, "set a path for each system, in group_vars/linux.yml and windows.yml")
    # Upstream warns that HTTP_PROXY comes between the server and its own clients.
    proxy = {"HTTPS_PROXY": settings["proxy_url"], "NO_PROXY": ",".join(settings["no_proxy"])}
    address = Address.of(settings, "ollama")
    return Service(
        "ollama",
        "ollama",
        ("serve", *settings["ollama_args"]),
        Proof("ollama_service", {"address": str(address.for_local_clients), "backend": backend.name}, per_gpu=False),
        address,
        env={"OLLAMA_HOST": str(address), "OLLAMA_MODELS": models},
        secrets=proxy if settings["proxy_url"] else {},
        writable=(models,),
    )


def _exposure_warning(settings: Settings) -> Iterator[Problem]:
    if not (address := Address.of(settings, "ollama")).is_loopback:
        message = (
            f"Ollama listens on {address.host} and has no authentication: "
            "anyone who reaches it can run, add and delete models"
        )
        yield Problem("ollama-open", message, "restrict access with a firewall or a proxy", needs_action=False)
