"""Moves a personal environment to the live generation. It works on a copy, and keeps the original until it succeeds."""

import os
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from labrig.shared.files import remove
from labrig_env import packages
from labrig_env.errors import Failure
from labrig_env.personal import RECORD, Personal, interpreter_of
from labrig_env.stack import Generation, Stack
from worker import file_lists, system
from worker.generations import integrity

_VENV_FILES = re.compile(
    r"bin|Scripts|lib(64)?|include|share|etc|pyvenv\.cfg|pip\.(conf|ini)|constraints\.txt|\.hold-.*", re.IGNORECASE
)


def backup_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.before-rebase")


def rebase(stack: Stack, folder: Path, target: Callable[[Personal], Generation], *, resolve: bool) -> None:
    backup = backup_of(folder)
    Personal.open(stack, backup if (backup / RECORD).exists() else folder)  # nothing is written beside any other folder
    lock = folder.with_name(f".{folder.name}.rebase-lock")
    with system.waiting_for(lock, lambda: print("Waiting for another rebase of this environment to finish.")):
        if (backup / RECORD).exists():
            print(f"An earlier rebase was interrupted. Restoring {backup} first.")
            if folder.exists():  # its owner may have put files in it since
                rest = folder.rename(folder.with_name(f"{folder.name}.cut-short-{int(time.time())}"))
                print(f"The unfinished copy was moved to {rest}, which you can delete.")
            backup.rename(folder)
        old = Personal.open(stack, folder)
        generation = target(old)
        if old.is_on(generation):
            print(f"{folder} is already on the live generation, {old.generation().name}.")
            return
        if mount := next((path for path, _, _ in os.walk(folder) if os.path.ismount(path)), None):
            raise Failure(f"Something is mounted at {mount}, which a rebase would copy. Unmount it first.")
        new = Personal(stack, folder, dict(old.record, token=None))
        folder.rename(backup)
        try:
            folder.mkdir()
            old.marker.touch()
            shutil.copytree(backup, folder, symlinks=True, copy_function=_link_or_copy, dirs_exist_ok=True)
            _move(old, new, backup, generation, resolve)
        except BaseException as error:
            new.release()
            remove(folder)
            backup.rename(folder)
            if isinstance(error, Failure):
                advice = "Upgrade or remove the conflicting packages, or rebase with --no-deps."
                raise Failure(
                    f"{error}\n{folder} is unchanged, and still uses {old.record['generation']}. {advice}"
                ) from None
            raise
        (backup / RECORD).unlink()
        _restore_user_files(backup, folder)
        remove(backup)
        old.marker.unlink()
        old.release()
    print(f"{folder} is now on {generation.name}: {generation.summary()}")


def _restore_user_files(backup: Path, folder: Path) -> None:
    """Replace the copies of the user's files with the originals, since a job may still be writing to the originals."""
    for original in [path for path in backup.iterdir() if not _VENV_FILES.fullmatch(path.name)]:
        if (copy := folder / original.name).is_dir() and not copy.is_symlink():
            remove(copy)
        original.replace(copy)


def _move(old: Personal, new: Personal, original: Path, generation: Generation, resolve: bool) -> None:
    folder, owned = new.folder, packages.owned(new.folder)
    compiled = [name for name, package in owned.items() if packages.is_compiled(package)]
    wanted = [f"{name}=={package.version}" for name, package in owned.items()]
    # The commands of a folder that was moved still name its former place.
    starts_anew = old.record["python"] != interpreter_of(generation) or old.record["folder"] != str(folder)
    if starts_anew:
        wanted = [word for name, dist in owned.items() if name != "pip" for word in packages.reinstall_args(name, dist)]
        remove(system.site_packages(folder))
    # venv leaves the links to a former interpreter as they are.
    for link in [path for path in new.python.parent.glob("python*") if path.is_symlink()]:
        if re.fullmatch(r"python[\d.]*t?", link.name):
            link.unlink()

    new.rebase_on(generation)
    if wanted:
        new.install(*wanted, *(() if resolve else ("--no-deps",)))
    new.ensure_pip()
    if starts_anew:
        _copy_user_edits(original, folder)
    _keep_edited_scripts(original, new, Path(old.record["folder"]))
    if shadowing := sorted(packages.owned(folder).keys() & packages.pins(generation).keys()):
        print(f"Your own copy of {', '.join(shadowing)} is still used instead of the stack's copy.")
    if compiled:
        print(f"Reinstall any of these packages that were compiled against the previous torch: {', '.join(compiled)}")


def _copy_user_edits(original: Path, folder: Path) -> None:
    """Copy the files in site-packages that no installer made, or that the user has edited."""
    before, after = system.site_packages(original), system.site_packages(folder)
    installed = integrity.installed_files(original)
    edited = {name for name, change in integrity.differences(original).items() if change.sha256}
    for name in file_lists.names_in(before):
        path, relative = before / name, (before / name).relative_to(original).as_posix()
        is_generated = name.startswith("_labrig_personal.") or Path(name).parts[0].endswith(".dist-info")
        if is_generated or (relative in installed and relative not in edited):
            continue
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                (after / name).mkdir(parents=True, exist_ok=True)
        else:
            (after / name).parent.mkdir(parents=True, exist_ok=True)
            (after / name).unlink(missing_ok=True)  # it may be a link to uv's cache
            shutil.copy2(path, after / name, follow_symlinks=False)


def _keep_edited_scripts(original: Path, new: Personal, old_folder: Path) -> None:
    """Keep the user's edits to the activation scripts, which venv overwrites. People add their variables there."""
    for script in system.venv_python(original).parent.glob("[Aa]ctivate*"):
        fresh = new.python.with_name(script.name)
        if old_folder == new.folder:
            shutil.copy2(script, fresh)
            continue
        lines = set(script.read_bytes().splitlines()) - set(fresh.read_bytes().splitlines())
        if any(os.fsencode(old_folder.name) not in line for line in lines):
            kept = shutil.copy2(script, fresh.with_name(f"{script.name}.before-rebase-{int(time.time())}"))
            print(f"{fresh} was rewritten for this folder. Your edited copy was saved as {kept}.")


def _link_or_copy(source: str, target: str) -> None:
    """Hard-link a package's file, and copy any other. Installers replace a package's files and never edit them."""
    if "site-packages" in Path(source).parts:
        with suppress(OSError):
            return os.link(source, target)
    shutil.copy2(source, target)
    return None
