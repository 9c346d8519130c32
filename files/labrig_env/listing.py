"""What is live on this host, and the user's personal environments."""

import os
import sys
from pathlib import Path

from labrig_env.stack import Stack
from worker.generations import leases


def show(stack: Stack) -> None:
    """The holds of deleted environments are released here too, since an administrator may be unable to tell."""
    live = {it.name: it for environment in stack.environments() for it in stack.live(environment)}
    print("Live:")
    for name, generation in live.items():
        print(f"  {name}  {generation.summary()}")
    lines = []
    for hold in leases.all_of(stack.root):
        if not hold.marker or not _is_own(hold.file):
            continue
        if hold.is_abandoned():
            hold.release()
            continue
        folder = "".join(letter if letter.isprintable() else "?" for letter in str(hold.marker.parent))
        advice = "" if hold.generation in live else ", no longer live: `labrig-env rebase` moves it"
        lines.append(f"  {folder}  on {hold.generation}{advice}")
    print("Personal environments:", *sorted(lines) or ["  none; `labrig-env new DIR` makes one"], sep="\n")


def _is_own(file: Path) -> bool:
    try:
        if sys.platform == "win32":
            file.open("r+b").close()
            return True
        return file.lstat().st_uid == os.geteuid()
    except OSError:
        return False
