"""Combines the settings that name an environment's Python packages."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from labrig.errors import InputError
from labrig.inputs.requirements import conda
from labrig.inputs.requirements.contents import Contents, RequirementsFile
from labrig.inputs.settings import Settings
from labrig.shared.requirements import package_of
from labrig.shared.specs import PipOptions

SETTINGS = ("python_packages", "python_packages_extra", "python_requirements")

# A file names the build of torch for its author's card. labrig chooses the build for each host's card instead.
_PYTORCH_INDEX = re.compile(r"https?://download\.pytorch\.org/whl(/|$)(?!nightly|test)")
_TORCH_BUILD = re.compile(r"^((?:torch|torchvision|torchaudio)==[\d.]+)\+(?:cpu|cu\d+|rocm[\d.]+)")
_COMES_WITH_TORCH = re.compile(
    r"(triton|pytorch-triton-rocm|cuda-toolkit(\[.*\])?|cuda-bindings|nvidia-(cublas|cuda-(cupti|nvrtc|runtime)|cudnn|cufft|cufile"
    r"|curand|cusolver|cusparse|cusparselt|nccl|nvjitlink|nvshmem|nvtx)(-cu\d+)?)=="
)


@dataclass(frozen=True)
class Wanted:
    """An environment's requirements. `listed` are those that a setting names, and `python` has each file's versions."""

    lines: tuple[str, ...]
    listed: tuple[str, ...]
    options: PipOptions | None
    python: tuple[tuple[str, str], ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(map(package_of, self.lines)))


def wanted_packages(settings: Settings) -> Wanted:
    files: list[RequirementsFile] = settings["python_requirements"]
    listed = (*settings["python_packages"], *settings["python_packages_extra"])
    read = [file.contents for file in files]
    equivalents = conda.equivalents_of(chain(*(contents.conda for contents in read)), settings["conda_equivalents"])
    lines = _for_any_card([*equivalents, *chain(*(contents.requirements for contents in read))])
    python = tuple((str(file), file.contents.python) for file in files if file.contents.python)
    options = _options(files, read)
    return Wanted(
        (*listed, *(line for line in lines if line not in listed)),
        listed,
        options if options != PipOptions() else None,
        python,
    )


def _for_any_card(lines: Sequence[str]) -> tuple[str, ...]:
    """Return the lines without what ties torch to one kind of card, as the output of `pip freeze` does."""
    has_torch = "torch" in map(package_of, lines)
    return _distinct(
        _TORCH_BUILD.sub(r"\1", line) for line in lines if not (has_torch and _COMES_WITH_TORCH.match(line))
    )


def _options(files: Sequence[RequirementsFile], read: Sequence[Contents]) -> PipOptions:
    def others(urls: Iterable[str | None]) -> tuple[str, ...]:
        return _distinct(url for url in urls if url and not _PYTORCH_INDEX.match(url))

    indexes = others(contents.index_url for contents in read)
    if len(indexes) > 1:
        names = " and ".join(file for file in files if file.contents.index_url in indexes)
        raise InputError(f"{names} name different indexes; change one to an --extra-index-url, or use two environments")
    hashes = {release: tuple(sorted(digests)) for contents in read for release, digests in contents.hashes.items()}
    return PipOptions(
        constraints=_for_any_card([line for contents in read for line in contents.constraints]),
        hashes=hashes,
        index_url=next(iter(indexes), None),
        extra_index_urls=others(chain(*(contents.extra_index_urls for contents in read))),
        find_links=others(chain(*(contents.find_links for contents in read))),
        flags=_distinct(chain(*(contents.flags for contents in read))),
    )


def _distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))
