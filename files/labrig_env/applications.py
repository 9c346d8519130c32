"""Starts an application from its read-only tree, with all that the application writes in a folder of the user's own."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.files import Json, read_json
from labrig_env import copies, rebasing
from labrig_env.activation import Activation
from labrig_env.errors import FAILED, INTERRUPTED, Failure
from labrig_env.personal import RECORD, SYSTEM_CERTIFICATES, Personal
from labrig_env.stack import Generation, Stack
from worker import system
from worker.install import venvs

VENV = "venv"


def start(launch_file: str, arguments: Sequence[str]) -> int:
    """Run the application that a file with the fields of a `Launch` describes."""
    launch = read_json(Path(launch_file))
    name, tree = launch["name"], Path(launch["tree"])
    stack = Stack(tree.parents[3])
    generation = stack.generation("/".join(tree.parts[-3:-1]))
    data = Path(os.environ.get("LABRIG_APP_DATA") or f"~/labrig-data/{name}").expanduser().resolve()
    try:
        with redirect_stdout(sys.stderr):
            personal = _prepare(launch, stack, generation, data)
    except OSError as error:
        print(f"{name}: cannot prepare {data}: {error}. Set LABRIG_APP_DATA to use another folder.", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED

    def filled_in(text: str) -> str:
        return text.replace("{data}", str(data)).replace("{tree}", str(tree))

    for variable, value in (SYSTEM_CERTIFICATES | launch["variables"]).items():
        os.environ.setdefault(variable, filled_in(value))
    if imports := [str(tree / folder) for folder in launch["imports"]]:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*imports, os.environ.get("PYTHONPATH")]))
    shared = [word for flag, path in launch["where_present"].items() if Path(path).is_dir() for word in (flag, path)]
    python = personal.python if personal else sys.executable
    os.chdir(filled_in(launch["working_folder"]))
    command = [str(python), str(tree / launch["script"]), *shared, *map(filled_in, launch["arguments"]), *arguments]
    return Activation([generation], personal).run(command)


def _prepare(launch: Json, stack: Stack, generation: Generation, data: Path) -> Personal | None:
    """Bring the data folder up to date with the generation, and return the user's venv if it works."""
    data.mkdir(0o700, parents=True, exist_ok=True)  # what is in it gets run
    for folder in (*launch["data_folders"], *launch["copies"].values()):
        (data / folder).mkdir(parents=True, exist_ok=True)
    with system.waiting_for(
        data / ".start-lock", lambda: print(f"Waiting for another {launch['name']} to finish starting.")
    ):
        for folder, copy in launch["copies"].items():
            copies.update(Path(launch["tree"], folder), data / copy, generation.record["key"])
        try:
            return _venv(stack, generation, data / VENV)
        except (Failure, JobError, OSError) as error:
            print(f"labrig-env: {error}\n{launch['name']} starts without your own packages, and cannot install any.")
            return None


def _venv(stack: Stack, generation: Generation, folder: Path) -> Personal:
    """Return the personal environment in which plug-ins install their packages, after moving it to `generation`."""
    is_new = not (folder / venvs.CONSTRAINTS).exists()  # the last file that a new environment gets
    was_cut_short = (rebasing.backup_of(folder) / RECORD).exists()
    if is_new and not was_cut_short:
        if (folder / "pyvenv.cfg").exists() and not (folder / RECORD).exists():
            raise Failure(f"{folder} is a virtual environment that labrig did not create. Move it away and try again.")
        folder.mkdir(exist_ok=True)
        personal = Personal(stack, folder, {"follows_application": True})
        personal.rebase_on(generation)
        personal.ensure_pip()
        return personal
    if was_cut_short or not Personal.open(stack, folder).is_on(generation):
        try:
            rebasing.rebase(stack, folder, lambda _: generation, resolve=True)
        except Failure as failure:
            print(f"Warning: your own packages may not work with {generation.name}. {failure.__context__ or failure}")
            rebasing.rebase(stack, folder, lambda _: generation, resolve=False)
    return Personal.open(stack, folder)
