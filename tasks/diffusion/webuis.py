"""AUTOMATIC1111's WebUI and its forks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from labrig.api import (
    Catalogue,
    Checkout,
    Choice,
    Context,
    Launch,
    Mode,
    Patch,
    Proof,
    Refusal,
    Row,
    Settings,
    Source,
    SourceRequest,
    Tree,
)

from ..torch.extensions import backend
from .base import FOR_OPENCV, WebApplication, request_of, shared_models

# Without these flags, the WebUI installs its own torch, clones repositories, and downloads a model.
_NO_SETUP = ("--skip-prepare-environment", "--skip-version-check", "--no-download-sd-model")
# Gradio serves only the data folder unless it is told more, and the page's scripts are in the tree.
_FOLDER_FLAGS = ("--data-dir", "{data}", "--gradio-allowed-path", "{tree}")
_MODEL_FLAGS = {"--ckpt-dir": "checkpoints", "--vae-dir": "vae", "--lora-dir": "loras"}
# The WebUI's tree comes with these folders, so it does not create them all.
_DATA_FOLDERS = ("embeddings", "extensions", "models/Stable-diffusion", "models/VAE", "tmp")
_GRADIO_PATCH = "a hidden install root"


class WebUI(WebApplication):
    tools = FOR_OPENCV
    address_flag = "--server-name"
    status_path = "/internal/ping"
    reserved: ClassVar = {
        "--data-dir": "each user has a data folder, which LABRIG_APP_DATA can move",
        "--tls-keyfile": "leave TLS to a proxy",
        **dict.fromkeys(
            ("--listen", "--share", "--ngrok"),
            "the flag would expose every user's WebUI, and the proof's, to the network",
        ),
        **dict.fromkeys(
            ("--disable-all-extensions", "--disable-extra-extensions"), "labrig's proof runs as an extension"
        ),
        "--nowebui": "--api serves the API beside the page",
    }

    def setting_overrides(self, settings: Settings, catalogue: Catalogue) -> Mapping[str, Any]:
        """Override the site's Python and torch, which are far newer than the packages that the WebUI pins."""
        python = catalogue.rows(self.name)[0]["python"]
        return {"python_version": python, **dict.fromkeys(("python_path", "torch_version", "xformers_version"), "auto")}

    def prefers(self, catalogue: Catalogue) -> Mapping[str, Sequence[str]]:
        return {"torch": catalogue.rows(self.name)[0]["torch"]}

    def more_sources(self, settings: Settings, catalogue: Catalogue) -> Iterator[SourceRequest]:
        known = catalogue.rows(self.name)[0]["repositories"]
        entries = settings[f"{self.name}_repositories"].items()
        return filter(None, (request_of(entry, known.get(name)) for name, entry in entries))

    def set_up(self, context: Context, row: Row, tree: Tree, choice: Choice) -> Choice:
        attention = "xformers" if "xformers" in context.chosen else "pytorch"
        for_device = row["flags"]["cpu"] if backend(context) == "cpu" else ()
        launch = Launch(
            "launch.py",
            (*_NO_SETUP, *_FOLDER_FLAGS, *for_device, *context.own("args")),
            (Mode(attention, tuple(row["flags"][attention])),),
            data_folders=_DATA_FOLDERS,
            where_present={flag: shared_models(context, kind) for flag, kind in _MODEL_FLAGS.items()},
            working_folder="{data}",  # the WebUI and its extensions write to relative paths
            imports=("repositories/CLIP",),
            # By default all users' uploads go to /tmp/gradio, which belongs to the first user.
            variables={"GRADIO_TEMP_DIR": "{data}/tmp"},
        )
        tree = replace(tree, ignored=tuple(row.get("ignore", ())), patches=_patches_of_tree(context))
        # The WebUI lists this folder, and a fork may lack it.
        trees, files = (tree, *_repositories(context, row)), {"localizations/.keep": ""}
        env = {"GIT_PYTHON_REFRESH": "quiet"}  # otherwise the WebUI does not start without git
        if backend(context) == "hip":
            env["TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL"] = "1"  # torch's fused attention on Radeon cards
        # The WebUIs pin psutil 5.9.5, which has no wheel for aarch64.
        compiles = context.machine.processor == "aarch64" and not context.adopted
        return replace(
            choice,
            tools=("C compiler",) if compiles else (),
            needs_python_headers=compiles,
            why=f"on torch {context.chosen['torch'].version}, with {attention} attention",
            install=Checkout(trees, launch, tuple(row["packages"]), files),
            proof=Proof("webui", {"name": self.name, "backend": backend(context)}, per_gpu=backend(context) != "cpu"),
            env=env,
            installed_patches=_patches(context, [_GRADIO_PATCH] if "/." in context.root.replace("\\", "/") else []),
        )


def _patches(context: Context, names: Iterable[str]) -> tuple[Patch, ...]:
    """Return the catalogue's patches. Each is optional, since a site's row or patch may have changed the same lines."""
    return tuple(replace(patch, lenient=True) for name in names for patch in context.patches(name, None))


def _patches_of_tree(context: Context) -> tuple[Patch, ...]:
    names = dict.fromkeys(row["name"] for row in context.catalogue.rows("patches", component=context.task))
    return _patches(context, (name for name in names if name != _GRADIO_PATCH))


def _repositories(context: Context, row: Row) -> Iterator[Tree]:
    """Yield the repositories that the WebUI's launcher would clone."""
    overrides = context.own("repositories")
    for name in {**row["repositories"], **overrides}:
        known = row["repositories"].get(name)
        if request := request_of(overrides.get(name, {}), known):
            yield Tree(f"repositories/{name}", context.sources[request])
        elif known:
            yield Tree(f"repositories/{name}", Source.git(known["git"], known["commit"]))
        else:
            message = f"the WebUI has the repositories {', '.join(row['repositories'])}, not {name}"
            raise Refusal("unknown-repository", message, "add a `source` to the entry")


class Automatic1111(WebUI):
    name = "automatic1111"
    upstream = "https://github.com/AUTOMATIC1111/stable-diffusion-webui"
    pinned_by = ("automatic1111_version",)


class Forge(WebUI):
    name = "forge"
    upstream = "https://github.com/lllyasviel/stable-diffusion-webui-forge"
    pinned_by = ("forge_version",)


class ReForge(WebUI):
    name = "reforge"
    upstream = "https://github.com/Panchovix/stable-diffusion-webui-reForge"
    pinned_by = ("reforge_version",)
