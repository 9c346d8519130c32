"""Takes the place of the attention benchmark. It reports what speeds.json says, and notes each run in `runs`."""

import json
import os
import pwd
import sys
from pathlib import Path

HERE = Path(__file__).parent


def report(name, **fields):
    print("@@check", json.dumps({"name": name, "passed": True, "message": "", **fields}), flush=True)


def bench(options, speeds):
    if speeds.get("full"):
        report("device", passed=False, deferred=True, message="the GPU has only 9 MB free")
        return
    report("device", message="a stand-in")
    libraries = ("torch", *options["libraries"])
    for shape in options["shapes"]:
        at_shape = speeds | speeds.get(shape["name"], {})
        for library in libraries:
            report("running", library=library)
            if at_shape.get(library) == "crash":
                os.abort()
        for library in libraries:
            figures = {"seconds": 0.002 / at_shape.get(library, 1), "spread": speeds.get("spread", 0.01)}
            figures |= {"relative_error": at_shape.get("error", 1e-4), "peak_mb": 12}
            report("timing", shape=shape["name"], library=library, dtype=shape["dtype"], **figures)


if "proofs.attention_bench" in sys.orig_argv:
    with (HERE / "runs").open("a") as runs:
        print(pwd.getpwuid(os.getuid()).pw_name, file=runs)
    bench(json.loads(sys.orig_argv[-1]), json.loads((HERE / "speeds.json").read_text()))
    os._exit(0)
