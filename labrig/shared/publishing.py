"""The files outside an install root through which users find its environments: Jupyter kernels and Lmod modules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from labrig.shared.digest import key_of
from labrig.shared.records import StateRecord
from labrig.shared.requests import Request

PUBLISHED = "published-"
"""The start of the name of an environment's state file."""
KERNEL_MARK = "labrig"
"""The key in a kernel's metadata under which a deploy writes its mark."""


def mark_of(root: str) -> str:
    """Return the text that shows a file to be this root's. Only a file with the text is overwritten or deleted."""
    return f"Written by labrig for the install root {key_of(root)}"


def kernel_spec(
    labrig_env: str, target: Sequence[str], label: str, metadata: Mapping[str, object]
) -> dict[str, object]:
    """Return the content of a kernel.json. The kernel starts through labrig-env, which activates `target`."""
    return {
        "argv": [labrig_env, "run", *target, "--", "python", "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": f"Python (labrig: {label})",
        "language": "python",
        "metadata": {"debugger": True, **metadata},
    }


@dataclass(frozen=True)
class PublishFiles(Request):
    """Makes `texts`, by path, the only published files of an environment."""

    environment: str
    key: str
    texts: Mapping[str, str]
    adds_ipykernel: bool = False


class PublishedRecord(StateRecord, total=False):
    """An environment's published files. `key` is missing while the worker writes them.

    written: the files that labrig may have written
    taken: the paths that have somebody else's file. `files` watches each, so that a plan notices when it is free
    folders: the folders that labrig made for the files
    adds_ipykernel: whether labrig has added ipykernel to the environment's packages
    """

    key: str
    written: list[str]
    taken: list[str]
    folders: list[str]
    adds_ipykernel: bool
