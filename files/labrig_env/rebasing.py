"""Moves a personal environment to the live generation. The work is done on a copy, and the original kept until then."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from labrig.shared.files import remove
from labrig_env import packages
from labrig_env.errors import Failure
from labrig_env.personal import RECORD, Personal, interpreter_of
from labrig_env.stack import Generation, Stack
from worker import file_lists, system
from worker.generations import integrity

_THE_ENVIRONMENTS = re.compile(
    r"bin|Scripts|lib(64)?|include|share|etc|pyvenv\.cfg|pip\.(conf|ini)|constraints\.txt|\.hold-.*", re.IGNORECASE
)


def rebase(stack: Stack, folder: Path, environment: str | None, *, resolve: bool) -> None:
    aside = folder.with_name(f"{folder.name}.before-rebase")
    with system.waiting_for(_lock_of(stack, folder, aside), lambda: print("Waiting for another rebase of it.")):
        if (aside / RECORD).exists():
            print(f"An earlier rebase was cut short, so {aside} is put back first.")
            if folder.exists():  # its owner may have put files in it since
                rest = folder.rename(folder.with_name(f"{folder.name}.cut-short-{int(time.time())}"))
                print(f"What it had made is now {rest}, which you can delete.")
            aside.rename(folder)
        old = Personal.open(stack, folder)
        generation = stack.live_python(environment or old.environment)
        if old.record["generation"] == generation.name and old.is_usable():
            print(f"{folder} is on the live generation already, {old.generation().name}.")
            return
        if mount := next((path for path, _, _ in os.walk(folder) if os.path.ismount(path)), None):
            raise Failure(f"Something is mounted at {mount}, which a rebase would copy. Unmount it first.")
        new = Personal(stack, folder, {})
        folder.rename(aside)
        try:
            folder.mkdir()
            old.marker.touch()
            shutil.copytree(aside, folder, symlinks=True, copy_function=_link_or_copy, dirs_exist_ok=True)
            _move(old, new, aside, generation, resolve)
        except BaseException as error:
            new.release()
            remove(folder)
            aside.rename(folder)
            if isinstance(error, Failure):
                advice = "Upgrade or remove the packages in the way, or rebase with --no-deps."
                raise Failure(f"{error}\n{folder} is as it was, on {old.record['generation']}. {advice}") from None
            raise
        (aside / RECORD).unlink()
        _bring_over_the_owners_files(aside, folder)
        remove(aside)
        old.marker.unlink()
        old.release()
    print(f"{folder} is now on {generation.name}: {generation.summary()}")


def _bring_over_the_owners_files(aside: Path, folder: Path) -> None:
    """In place of their copies, since a job may have gone on writing in them."""
    for original in [path for path in aside.iterdir() if not _THE_ENVIRONMENTS.fullmatch(path.name)]:
        if (copy := folder / original.name).is_dir() and not copy.is_symlink():
            remove(copy)
        original.replace(copy)


def _lock_of(stack: Stack, folder: Path, aside: Path) -> Path:
    Personal.open(stack, aside if (aside / RECORD).exists() else folder)  # nothing is written beside any other folder
    return folder.with_name(f".{folder.name}.rebase-lock")


def _move(old: Personal, new: Personal, original: Path, generation: Generation, resolve: bool) -> None:
    folder, owned = new.folder, packages.owned(new.folder)
    compiled = [name for name, package in owned.items() if packages.is_compiled(package)]
    wanted = [f"{name}=={package.version}" for name, package in owned.items()]
    # The commands of a folder that was moved still name its former place.
    starts_anew = old.record["python"] != interpreter_of(generation) or old.record["folder"] != str(folder)
    if starts_anew:
        wanted = [word for name, it in owned.items() if name != "pip" for word in packages.fetched_as(name, it)]
        remove(system.site_packages(folder))
    # venv leaves the links to a former interpreter as they are.
    for link in [path for path in new.python.parent.glob("python*") if path.is_symlink()]:
        if re.fullmatch(r"python[\d.]*t?", link.name):
            link.unlink()

    new.rebase_on(generation)
    if wanted:
        new.install(*wanted, *(() if resolve else ("--no-deps",)))
    new.provide_pip()
    if starts_anew:
        _copy_own_work(original, folder)
    _keep_edited_scripts(original, new, Path(old.record["folder"]))
    if own := sorted(packages.owned(folder).keys() & packages.guarded(generation).keys()):
        print(f"Your own {', '.join(own)} stays in front of the stack's.")
    if compiled:
        print(f"Reinstall any of these that was compiled against the former torch: {', '.join(compiled)}")


def _copy_own_work(original: Path, folder: Path) -> None:
    """The files among the packages that no installer made, and those that the owner has edited."""
    before, after = system.site_packages(original), system.site_packages(folder)
    installed = integrity.installed_files(original)
    edited = {name for name, it in integrity.differences(original).items() if it.sha256}
    for name in file_lists.names_in(before):
        path, place = before / name, (before / name).relative_to(original).as_posix()
        is_an_installers = name.startswith("_labrig_personal.") or Path(name).parts[0].endswith(".dist-info")
        if is_an_installers or (place in installed and place not in edited):
            continue
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                (after / name).mkdir(parents=True, exist_ok=True)
        else:
            (after / name).parent.mkdir(parents=True, exist_ok=True)
            (after / name).unlink(missing_ok=True)  # it may be a link to uv's cache
            shutil.copy2(path, after / name, follow_symlinks=False)


def _keep_edited_scripts(original: Path, new: Personal, former_place: Path) -> None:
    """venv writes its activation scripts anew, and people add their variables to them."""
    for script in system.venv_python(original).parent.glob("[Aa]ctivate*"):
        fresh = new.python.with_name(script.name)
        if former_place == new.folder:
            shutil.copy2(script, fresh)
            continue
        lines = set(script.read_bytes().splitlines()) - set(fresh.read_bytes().splitlines())
        if any(os.fsencode(former_place.name) not in line for line in lines):
            kept = shutil.copy2(script, fresh.with_name(f"{script.name}.before-rebase-{int(time.time())}"))
            print(f"{fresh} is written anew for this place. Your edited copy is {kept}.")


def _link_or_copy(source: str, target: str) -> None:
    """Installers replace a package's files and never edit them, so the two folders can share those."""
    if "site-packages" in Path(source).parts:
        with suppress(OSError):
            return os.link(source, target)
    shutil.copy2(source, target)
    return None
