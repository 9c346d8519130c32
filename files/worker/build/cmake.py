"""Compiles a CMake project. An interrupted build carries on where it stopped."""

import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import read_json, remove
from labrig.shared.requests import CompilePrograms, CompileRequest
from labrig.shared.specs import Fork
from worker import system
from worker.build.build_dir import BuildDir

_NO_FORK = Fork({}, (), ())

# Each run configures first. Ninja would reconfigure forever if the host's clock is behind CMake's own files.
_NO_REGENERATION = "-DCMAKE_SUPPRESS_REGENERATION=ON"


def build_programs(build_dir: BuildDir[CompilePrograms]) -> None:
    request, fork = build_dir.job.request, build_dir.job.request.fork or _NO_FORK
    tree, source = build_dir.patched_tree({})
    declared = set(re.findall(r"\boption\s*\(\s*(\w+)", _cmake_code(tree), re.IGNORECASE))
    options = {_name_in_fork(name, declared, fork) or name: value for name, value in request.options.items()}
    output = configure(build_dir, tree, options, fork.dispensable, request.exported_prefix)

    targets = {name: name for name in request.programs}
    if request.fork:
        offered = _targets(output)
        targets = {name: target for name in targets if (target := _name_in_fork(name, offered, fork))}
        if targets.keys().isdisjoint(fork.essential):
            raise JobError(f"the source builds none of {', '.join(fork.essential)}")
    compile_targets(build_dir, output, list(targets.values()))
    for name, target in targets.items():
        if not (program := output / "bin" / f"{target}{system.PROGRAM_SUFFIX}").is_file():
            raise JobError(f"the build did not produce bin/{program.name}")
        program.replace(program.with_name(f"{name}{system.PROGRAM_SUFFIX}"))
    build_dir.finish(output / "bin", source)


def configure(
    build_dir: BuildDir[CompileRequest],
    tree: Path,
    options: Mapping[str, str],
    dispensable: Collection[str] = (),
    exported_prefix: str = "",
) -> Path:
    job, output = build_dir.job, system.grant_folder(build_dir.folder / "build")
    job.phase("configuring")
    generator = ["-G", "Ninja"] if shutil.which("ninja", path=build_dir.env["PATH"]) else []
    arguments = [*(f"-D{name}={value}" for name, value in options.items()), *job.request.arguments]
    system.grant_folder(output / ".cmake")
    (system.grant_folder(output / ".cmake/api/v1") / "query").mkdir(exist_ok=True)
    (output / ".cmake/api/v1/query/codemodel-v2").touch()  # asks CMake to describe its targets
    try:
        command = ["cmake", "-S", tree, "-B", output, *generator, _NO_REGENERATION, *arguments]
        lines = job.run(command, "CMake could not configure the build", output, build_dir.env)
        given = [name for name in re.findall(r"^-D(\w+)", "\n".join(arguments), re.M) if name not in dispensable]
        if ignored := _ignored_options(given, lines, tree, exported_prefix):
            raise JobError(
                f"the build ignores the CMake option {', '.join(ignored)}",
                ["correct the option's name, or set the option to null to remove it"],
            )
    except JobError:
        remove(output)  # CMake would remember a failed search for a compiler or a library
        raise
    return output


def compile_targets(build_dir: BuildDir[CompileRequest], output: Path, targets: Sequence[str]) -> None:
    command = ["cmake", "--build", output, "--target", *targets, "--parallel"]
    build_dir.compile(lambda jobs: build_dir.job.run([*command, jobs], "the compile failed", output, build_dir.env))


def _name_in_fork(name: str, known: Collection[str], fork: Fork) -> str | None:
    return next((alias for alias in (name, *fork.former_names.get(name, ())) if alias in known), None)


def _targets(output: Path) -> set[str]:
    models = map(read_json, output.glob(".cmake/api/v1/reply/codemodel-v2-*.json"))
    return {target["name"] for model in models for config in model["configurations"] for target in config["targets"]}


def _cmake_code(tree: Path) -> str:
    files = [*tree.rglob("CMakeLists.txt"), *tree.rglob("*.cmake")]
    return "\n".join(file.read_text("utf-8", "replace") for file in files if file.is_file())


def _ignored_options(given: Sequence[str], output: list[str], tree: Path, exported_prefix: str) -> list[str]:
    text = "\n".join(output)
    unused = text.partition("Manually-specified variables were not used by the project:")[2].partition("\n--")[0]
    ignored = {*unused.split(), *re.findall(r"(\w+) is deprecated and will be ignored", text)}
    mentioned = set(re.findall(r"\w+", _cmake_code(tree))) if exported_prefix else set(given)
    return [name for name in given if name in ignored or (name.startswith(exported_prefix) and name not in mentioned)]
