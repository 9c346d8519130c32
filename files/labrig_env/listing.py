"""Lists this host's live generations and the user's personal environments."""

import os
import sys
from pathlib import Path

from labrig_env.stack import Stack
from worker.generations import leases


def show(stack: Stack) -> None:
    """Print the list, and release the leases of deleted environments, which an administrator may be unable to see."""
    live = {gen.name: gen for environment in stack.environments() for gen in stack.live(environment)}
    print("Live:")
    for name, generation in live.items():
        print(f"  {name}  {generation.summary()}")
    lines = []
    for lease in leases.all_of(stack.root):
        if not lease.marker or not _is_users_file(lease.file):
            continue
        if lease.is_abandoned():
            lease.release()
            continue
        folder = "".join(letter if letter.isprintable() else "?" for letter in str(lease.marker.parent))
        advice = "" if lease.generation in live else ", which is no longer live; update it with `labrig-env rebase DIR`"
        lines.append(f"  {folder}  on {lease.generation}{advice}")
    print("Personal environments:", *sorted(lines) or ["  none; create one with `labrig-env new DIR`"], sep="\n")


def _is_users_file(file: Path) -> bool:
    try:
        if sys.platform == "win32":
            file.open("r+b").close()
            return True
        return file.lstat().st_uid == os.geteuid()
    except OSError:
        return False
