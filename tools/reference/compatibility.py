"""The tables of GPUs, systems and versions, from the catalogue."""

from labrig.catalogue import Catalogue, Row
from labrig.versions import numbers
from tools.reference.markdown import table

COMPONENTS = (
    *("triton", "flash_attn", "flash_attn_3", "flash_attn_4", "xformers", "sageattention", "bitsandbytes"),
    *("llama_cpp", "ollama", "comfyui", "automatic1111", "forge", "reforge", "rocm", "uv"),
)
WINDOWS_TABLES = (
    *("nvidia_drivers", "amd_drivers", "cuda", "hip_sdk", "vulkan_sdk"),
    *("torch_variants", "triton", "bitsandbytes", "flash_attn_wheels", "sageattention"),
)


def compatibility(catalogue: Catalogue) -> str:
    listed, rows = ", ".join, catalogue.rows
    families = [(row["name"], listed(row["targets"]), _driver(row), _evidence(row)) for row in rows("families")]
    systems = [
        (listed(row["names"]), row["libc"], row["gcc"], row["python"], _evidence(row)) for row in rows("systems")
    ]
    drivers = []
    for row in rows("nvidia_drivers"):
        lists = [listed(row[key]) for key in ("systems", "branches", "packages")]
        drivers.append((*lists, row.get("repository", "the distribution"), _evidence(row)))
    releases = [
        (row["version"], f"`{row['python']}`", row.get("triton", "torch's own"), _torch_builds(row))
        for row in sorted(rows("torch"), key=lambda row: numbers(row["version"]), reverse=True)
    ]
    builds = [
        (f"{row['name']} {row.get('torch', '')}".strip(), listed(row["targets"]), _evidence(row))
        for row in rows("torch_variants")
        if "targets" in row
    ]
    toolkits = []
    for row in rows("cuda"):
        origin = "wheels" if "wheels" in row else listed(row.get("systems", ["the host's own"]))
        targets, libc = " to ".join(row["targets"]), row["libc"] or "any"
        toolkits.append((row["version"], targets, row["gcc"], libc, origin, _evidence(row)))
    windows = [
        (name.replace("_", " "), _windows_label(row), _evidence(row))
        for name in WINDOWS_TABLES
        for row in rows(f"windows_{name}")
    ]
    wheels = [
        (f"{row['component']} {row['version']}", row["publisher"], listed(row["torch"]), _evidence(row))
        for row in rows("wheel_indexes")
    ]
    others = []
    for name in COMPONENTS:
        for row in rows(name):
            runs = "".join(f"; {build}: run on {listed(targets)}" for build, targets in row.get("ran", {}).items())
            others.append((name, row.get("version", "torch's"), _evidence(row) + runs))
    sections = {
        "GPU families": table(("Family", "Targets", "Driver", "Evidence"), families),
        "Systems": table(("System", "glibc", "GCC", "Python", "Evidence"), systems),
        "NVIDIA drivers, in order of preference": table(
            ("Systems", "Branches", "Modules", "From", "Evidence"), drivers
        ),
        "torch releases": table(("torch", "Python", "Triton", "Builds"), releases),
        "torch builds": table(("Build", "Has kernels for", "Evidence"), builds),
        "CUDA toolkits": table(("CUDA", "Targets", "GCC", "glibc", "Installed from", "Evidence"), toolkits),
        "Windows": table(("What", "Which", "Evidence"), windows),
        "Other publishers' wheels": table(("Component", "Publisher", "For torch", "Evidence"), wheels),
        "Other components": table(("Component", "Version", "Evidence"), others),
    }
    return "".join(f"\n## {title}\n\n{text}" for title, text in sections.items())


def _evidence(row: Row, level: str | None = None) -> str:
    unconfirmed = f"; unconfirmed: {row['unconfirmed']}" if "unconfirmed" in row else ""
    return f"{level or row['evidence']}{unconfirmed}"


def _driver(family: Row) -> str:
    if not (need := family.get("driver")):
        kernel = "i915 or xe" if family["vendor"] == "intel" else "amdgpu"
        return f"{kernel}, with [Vulkan only](platforms.md)" if family.get("vulkan_only") else kernel
    return f"{need['oldest']} to {need.get('newest', 'the newest')}, {' or '.join(need['modules'])}"


def _torch_builds(row: Row) -> str:
    levels = dict.fromkeys(row["variants"], "documented")
    levels |= {name: row["evidence"] for name in levels if "default" in row and name in (row["default"], "cpu")}
    levels |= {name: f"run on {', '.join(targets)}" for name, targets in row.get("ran", {}).items()}
    return ", ".join(f"{name} ({_evidence(row, level)})" for name, level in levels.items())


def _windows_label(row: Row) -> str:
    """Label a Windows row. A driver's row serves several versions, so its installer's name identifies it."""
    if "versions" in row:
        return f"{', '.join(row['versions'])}: `{row['url'].rpartition('/')[2]}`"
    torch = row.get("torch", "")
    return str(row.get("version", row.get("name"))) + f" for torch `{''.join(torch)}`" * bool(torch)
