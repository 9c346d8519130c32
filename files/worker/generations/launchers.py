"""Writes the commands in `bin/`, and the scripts with which they enter a generation, for each shell."""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from labrig.shared.digest import sha256_of
from labrig.shared.files import replace_text
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig.shared.records import GenerationRecord
from worker import file_lists, system
from worker.generations import layout, leases
from worker.generations.shells import Cmd, PowerShell, Sh, Shell
from worker.resources import worker_zip

_SHELLS: list[Shell] = [shell for shell in (Sh(), Cmd(), PowerShell()) if shell.suffix in system.SHELLS]


def write_entries(generation: Path, record: GenerationRecord) -> None:
    for shell in _SHELLS:
        replace_text(generation / f"enter.{shell.suffix}", shell.enter(record))


def folder_of(root: Path, environment: str) -> Path:
    return root / "bin" if environment == DEFAULT_ENVIRONMENT else root / "envs" / environment / "bin"


def write(root: Path, environment: str) -> None:
    """Write a launcher in `bin/` for each live command, and delete stale launchers. Other people's files stay."""
    folder, listing = folder_of(root, environment), root / "live" / environment / ".launchers"
    scripts = dict(_scripts(root, environment))
    former = {root / name: digest for name, digest in file_lists.read_hashes(listing).items()}
    for path, script in scripts.items():
        if path not in former and not (path.is_file() and b"Written by labrig" in path.read_bytes()):
            file_lists.move_aside(path)
        _write_script(path, script)
    for path in former.keys() - scripts.keys():
        is_a_launcher = path.is_relative_to(folder) or path.is_relative_to(root / "bin")
        if is_a_launcher and path.is_file() and sha256_of(path) == former[path]:
            path.unlink()
    file_lists.write_hashes(listing, root, scripts)
    _write_labrig_env(root)


def labrig_env(root: Path) -> Path:
    """Return the path of labrig-env. It is alone in its folder, so it can be on PATH without the stack's `python`."""
    return root / "path" / _SHELLS[0].launcher_name("labrig-env")


def _write_labrig_env(root: Path) -> None:
    notice, command, zip_name = leases.prepare(root), labrig_env(root), worker_zip().name
    _write_script(command, _SHELLS[0].script("labrig-env", ROOT=str(root), PYTHON=sys.executable, KIT=zip_name))
    file_lists.write_hashes(root / "lib" / "labrig-env.sha256", root, [command, root / "lib" / zip_name, notice])


def _write_script(path: Path, script: str) -> None:
    # cmd reads a script line by line as it runs it, so an unchanged script is not rewritten.
    if not path.is_file() or path.read_bytes() != script.encode():
        replace_text(path, script)
    path.chmod(0o644 if path.stem == "activate" else 0o755)


def _scripts(root: Path, environment: str) -> Iterator[tuple[Path, str]]:
    """Yield the path and text of each script. Only an application's own command also goes in the shared `bin/`."""
    folder, live = folder_of(root, environment), layout.live(root, environment)
    for slot, generation in live.items():
        record = layout.record_of(generation)
        commands = [(folder, command) for command in record.get("commands", ())]
        if "application" in record:
            commands.append((root / "bin", record["application"]))
        for shell, (bin_folder, command) in product(_SHELLS, commands):
            program = f"{'Scripts' if record['has_python'] and system.PROGRAM_SUFFIX else 'bin'}/{command}"
            script = shell.launcher(root, bin_folder, f"{environment}/{slot}", program)
            yield bin_folder / shell.launcher_name(command), script
    for shell in _SHELLS if live else ():
        yield folder / shell.activate_name, shell.activate(root, folder, environment, list(live))
