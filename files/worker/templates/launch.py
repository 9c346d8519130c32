"""The command of a labrig environment's application. The code that starts the application is in the generation."""

import json
import sys


def main() -> int:
    with open(__file__.removesuffix(".py") + ".json", encoding="utf-8") as file:
        launch = json.load(file)
    sys.path.insert(0, launch["kit"])
    from labrig_env import applications

    return applications.start(launch, sys.argv[1:])
