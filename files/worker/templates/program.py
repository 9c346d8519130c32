"""Runs a program from outside the environment, such as a toolkit's nvcc, with the environment's variables."""

import json
import os
import signal
import subprocess
import sys


def main() -> int:
    with open(__file__.removesuffix(".py") + ".json", encoding="utf-8") as file:
        programs = json.load(file)
    name = os.path.basename(sys.argv[0]).lower().removesuffix(".exe")
    # nvcc finds the rest of its toolkit from its own path, so a link to nvcc would not work.
    command = [programs[name], *sys.argv[1:]]
    try:
        if sys.platform == "win32":
            return subprocess.call(command)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores this signal, and the program would too
        os.execv(command[0], command)
    except OSError as error:
        sys.exit(f"{name}: cannot run {command[0]}: {error.strerror}. Ask the administrator to deploy again.")
