"""ComfyUI, with its custom nodes and the attention libraries of the stack."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from labrig.api import (
    Catalogue,
    Checkout,
    Choice,
    Context,
    Launch,
    Problem,
    Proof,
    Refusal,
    Row,
    Settings,
    Source,
    SourceRequest,
    Tree,
    driver_error,
    numbers,
    within,
)

from ..torch.extensions import backend
from .attention import ATTENTION, choose_attention
from .base import FOR_OPENCV, Entry, WebApplication, request_of, shared_models

_ATTENTION_FLAGS = ("split-cross", "quad-cross", "pytorch-cross", "sage", "flash", "ck")
_NODES, _PATHS, _SITE_NODES = "comfyui_nodes", "labrig_paths.yaml", "site_nodes"
_FOLDER_FLAGS = (
    *("--base-directory", "{data}"),
    *("--database-url", "sqlite:///{data}/user/comfyui.db"),  # the database does not follow the base directory
    *("--extra-model-paths-config", f"{{tree}}/{_PATHS}"),
)


class ComfyUI(WebApplication):
    name = "comfyui"
    upstream = "https://github.com/Comfy-Org/ComfyUI"
    pinned_by = ("comfyui_version",)
    libraries = ("triton", "flash-attn", "flash-attn-3", "xformers", "sageattention")
    address_flag = "--listen"
    status_path = "/system_stats"
    reserved: ClassVar = {
        "--base-directory": "each user has a data folder, which LABRIG_APP_DATA can move",
        "--disable-all-custom-nodes": "labrig's proof runs as a custom node",
        "--tls-keyfile": "leave TLS to a proxy",
        **{f"--use-{kind}-attention": "set comfyui_attention" for kind in _ATTENTION_FLAGS},
    }

    def requires(self, settings: Settings) -> list[str]:
        mode = ATTENTION.get(settings["comfyui_attention"])
        return [mode.needs] if mode and mode.needs else []

    def more_sources(self, settings: Settings, catalogue: Catalogue) -> Iterator[SourceRequest]:
        for node in _nodes(settings):
            if request := request_of(node, catalogue.row(_NODES, name=node.get("name"))):
                yield request

    def conflicts(self, settings: Settings) -> Iterator[tuple[str, str]]:
        yield from super().conflicts(settings)
        if excluded := [name for name in self.requires(settings) if name in settings["stack_exclude"]]:
            yield "comfyui_attention", f"this attention needs {excluded[0]}, which is in stack_exclude"

    def set_up(self, context: Context, row: Row, tree: Tree, choice: Choice) -> Choice:
        if not within(torch := context.chosen["torch"].version or "0", row["torch"]):
            remedy = "set torch_version under `environments: {comfyui: ...}`"
            raise Refusal("wrong-torch", f"comfyui needs torch {row['torch']}, not {torch}", remedy)
        nodes, commits = _node_trees(context)
        attention = choose_attention(context)
        arguments = (*_FOLDER_FLAGS, *(["--cpu"] if backend(context) == "cpu" else []), *context.own("args"))
        launch = Launch(
            "main.py",
            arguments,
            attention.modes,
            data_folders=("custom_nodes", "models", "user"),  # ComfyUI lists custom_nodes, and does not create it
            variables={
                "COMFYUI_FOLDERS_BASE_PATH": "{data}",  # ComfyUI-Manager passes it to the nodes' installers
                "GIT_PYTHON_REFRESH": "quiet",  # otherwise ComfyUI-Manager does not start without git
            },
            # Nodes write beside their own code, and expect to be in custom_nodes below the working folder.
            working_folder="{data}",
            copies={_SITE_NODES: "custom_nodes"},
        )
        patches = context.patches("front ends in the data folder", row["version"])
        lenient = tuple(replace(patch, lenient=True) for patch in patches)  # ComfyUI works without the patch
        tree = replace(tree, more_requirements=("manager_requirements.txt",), patches=lenient)
        files = {_PATHS: _search_paths(context, row), "custom_nodes/.keep": ""}
        copied = [node.folder.replace(_SITE_NODES, "custom_nodes", 1) for node in nodes]
        options = {"name": self.name, "backend": backend(context), "nodes": copied}
        return replace(
            attention.added_to(choice),
            install=Checkout((tree, *nodes), launch, tuple(row.get("packages", ())), files),
            proof=Proof("comfyui", options, per_gpu=backend(context) != "cpu"),
            python=row["python"],
            wanted_tools=FOR_OPENCV if nodes else (),
            pin={**choice.pin, **commits},
            notes=tuple(_cuda_advice(context)),
            facts={"oldest_cuda": _oldest_cuda(context)},
        )


def _oldest_cuda(context: Context) -> int:
    """Return the major CUDA version that ComfyUI asks for on these cards, or 0 if any will do."""
    row = context.catalogue.rows("comfyui_cuda")[0]
    is_recent = all(numbers(target) >= numbers(row["oldest_target"]) for target in context.targets)
    return numbers(row["cuda"])[0] if backend(context) == "cuda" and is_recent else 0


def _cuda_advice(context: Context) -> Iterator[Problem]:
    torch, oldest = context.chosen["torch"], _oldest_cuda(context)
    if not oldest or numbers(torch.facts["runtime"]) >= (oldest,):
        return
    message = f"ComfyUI asks for CUDA {oldest} on this GPU, and turns off its fastest kernels with {torch.variant}"
    if error := driver_error(context, str(oldest)):
        remedy = f"set driver_version, because CUDA {oldest} {error}"
    else:
        remedy = f"set cuda_version: {oldest} and torch_version: auto under `environments: {{comfyui: ...}}`"
    yield Problem("older-cuda", message, remedy, needs_action=False)


def _nodes(settings: Settings) -> list[Entry]:
    """Return the entries of `comfyui_nodes` as mappings. A string is the name of a catalogue row, or else a source."""
    return [
        entry if isinstance(entry, dict) else {"name" if re.fullmatch(r"[\w-]+", entry) else "source": entry}
        for entry in settings[_NODES]
    ]


def _node_trees(context: Context) -> tuple[list[Tree], dict[str, str]]:
    """Return the custom nodes' trees, and the commits to lock for the nodes that come from the catalogue."""
    trees, commits = {}, {}
    for entry in _nodes(context.settings):
        name = entry.get("name")
        known = context.catalogue.row(_NODES, name=name)
        if request := request_of(entry, known):
            source = context.sources[request]
        elif name and known:
            commits[name] = next((pin[name] for pin in context.pins if name in pin), known["commit"])
            source = Source.git(known["git"], commits[name])
        else:
            names = ", ".join(row["name"] for row in context.catalogue.rows(_NODES))
            raise Refusal(
                "unknown-node", f"the catalogue has the nodes {names}, not {name}", "add a `source` to the entry"
            )
        folder = _folder_name(known["git"]) if known else name or _folder_name(SourceRequest(entry["source"]).public)
        if folder in trees or not folder.strip("."):
            raise Refusal("node-name", f"a node cannot have the folder {folder!r}", "give each node a different `name`")
        ignored = tuple(entry.get("ignore", ()))
        trees[folder] = Tree(f"{_SITE_NODES}/{folder}", source, requirements="requirements.txt", ignored=ignored)
    return list(trees.values()), commits


def _folder_name(location: str) -> str:
    return re.sub(r"\.(git|zip|tgz|tar(\.\w+)?)$", "", re.split(r"[/\\:]", location.rstrip("/\\"))[-1])


def _search_paths(context: Context, row: Row) -> str:
    """Return ComfyUI's file of search paths as JSON, which is valid YAML. Relative paths start at that file."""
    shared = {kind: shared_models(context, kind) for kind in row["model_folders"]}
    paths = {"shared": shared, "installed": {"custom_nodes": "custom_nodes", "configs": "models/configs"}}
    return json.dumps(paths, indent=2, ensure_ascii=False) + "\n"
