"""The command of a labrig environment's application. The code that starts the application is in the generation."""

import json
import runpy
import sys


def main() -> None:
    launch = __file__.removesuffix(".py") + ".json"
    with open(launch, encoding="utf-8") as file:
        kit = json.load(file)["kit"]
    sys.argv[1:1] = ["application", launch]
    runpy.run_path(kit, run_name="__main__")
