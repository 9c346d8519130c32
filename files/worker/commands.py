"""The worker's command line. Each command prints one line of JSON.

start ROOT NAME           begin the job on standard input, or rejoin it, then follow it
follow ROOT NAME SEEN     wait a little for news of a job, beyond the phases seen already
prove GENERATION PART     run a part's proof
prove-service ROOT NAME   run a service's proof, with the secrets on standard input
check-files GENERATION    compare its files with those that were installed
prove-as-planned GENERATION PART PROOF
                          run a proof that the generation's record lacks
serve ROOT NAME           be a service, which never ends
keep-port FOLDER LIST     on Windows, pass connections on to a service, which never ends either
mirror ROOT FOLDER        say which files a folder lacks, and delete those that do not belong
join ROOT FILE [START]    add the piece that has been sent to a file, and say how long that is
unpack ARCHIVE            unpack into the current folder
read ARCHIVE              see that it is whole
"""

import importlib
import json
import os
import sys

# Each imports only what it needs: nothing in a zip file stays compiled, and a job is followed many times.
_COMMANDS = {
    "start": "job_control.start",
    "follow": "job_control.follow",
    "work": "dispatch.work",
    "prove": "generations.inspection.prove",
    "prove-service": "services.prove",
    "check-files": "generations.inspection.check_files",
    "prove-as-planned": "generations.inspection.prove_as_planned",
    "serve": "services.serve",
    "keep-port": "system.windows_ports.keep_port",
    "mirror": "fetch.mirror.mirror",
    "join": "fetch.chunks.join",
    "unpack": "fetch.unpacking.unpack_here",
    "read": "fetch.unpacking.read_through",
}


def main() -> None:
    os.umask(0o022)
    module, _, function = _COMMANDS[sys.argv[1]].rpartition(".")
    print(json.dumps(getattr(importlib.import_module(f"worker.{module}"), function)(*sys.argv[2:])))
