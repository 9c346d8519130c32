"""The questions about prebuilt wheels and release archives."""

from collections.abc import Iterator

from labrig.catalogue import Catalogue, Row
from labrig.upstream.answers import Question
from labrig.upstream.indexes import Wheels
from labrig.upstream.tables import SYSTEMS, asks, pythons
from labrig.upstream.uv import Resolves
from labrig.upstream.web import File
from labrig.versions import minor, within


def _torch_pythons(torch: str, catalogue: Catalogue) -> tuple[str, ...]:
    """Return the Python versions of the catalogue's first torch release in the same minor series."""
    return next(
        (pythons(row, catalogue) for row in catalogue.rows("torch") if minor(row["version"]) == minor(torch)), ()
    )


@asks("flash_attn_wheels", "windows_flash_attn_wheels")
def _flash_attn(row: Row, _: Catalogue) -> Iterator[Question]:
    for torch in row["torch"]:
        for variant in row["variants"]:
            for python in row["pythons"]:
                tag = f"cp{python.replace('.', '')}"
                yield File(row["url"].format(version=row["version"], torch=minor(torch), cuda=variant, python=tag))


@asks("flash_attn_3")
def _flash_attn_3(row: Row, _: Catalogue) -> Iterator[Question]:
    for url in (row["wheel"]["url"].format(cuda=variant) for variant in row["wheel"]["variants"]):
        yield from (File(url), File(url.replace("manylinux_2_28_x86_64", "win_amd64")))


@asks("windows_sageattention")
def _sageattention_for_windows(row: Row, _: Catalogue) -> Iterator[Question]:
    if wheel := row.get("community_wheel"):
        yield from (File(wheel["url"].format(cuda=variant)) for variant in wheel["sha256"])


@asks("xformers")
def _xformers(row: Row, catalogue: Catalogue) -> Iterator[Question]:
    wanted, allowed = f"xformers=={row['version']}", _torch_pythons(row["built_for"], catalogue)
    for system in SYSTEMS:
        for variant in row["wheels"]:
            index = catalogue.rows("torch_variants", name=variant)[0]["index"]
            yield Wheels(wanted, index, system=system, pythons=allowed)
        if row["default_index_suits"] and allowed:
            yield Resolves((wanted, f"torch=={row['built_for']}"), system, allowed[-1])


@asks("wheel_indexes")
def _wheel_index(row: Row, catalogue: Catalogue) -> Iterator[Question]:
    for torch, variants in row["torch"].items():
        span = next((span for torches, span in row["python"].items() if within(torch, torches)), "")
        allowed = tuple(python for python in _torch_pythons(torch, catalogue) if within(python, span))
        for variant in variants:
            cuda = catalogue.rows("torch_variants", name=variant)[0]["runtime"]
            wanted, index = row["requirement"].format(cuda=cuda, torch=torch), row["index"].format(variant=variant)
            yield Wheels(wanted, index, system=row["system"], pythons=allowed)


@asks("llama_cpp_archives")
def _llama_cpp(row: Row, _: Catalogue) -> Iterator[Question]:
    yield from (File(f"{row['url']}/{file}") for file in row["files"])
