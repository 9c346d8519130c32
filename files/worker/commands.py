"""The worker's command line. Each command prints one line of JSON.

start ROOT NAME           begin the job on standard input, or rejoin it, then follow it
follow ROOT NAME SEEN     wait briefly for a job to get past the SEEN phases, and print its status
prove GENERATION PART     run a part's proof
prove-service ROOT NAME   run a service's proof, with the secrets on standard input
check-files GENERATION    compare a generation's files with the installed files
prove-as-planned GENERATION PART PROOF
                          run a proof that the generation's record lacks
serve ROOT NAME           run a service; never returns
keep-port FOLDER LIST     on Windows, forward connections to a service; never returns
mirror ROOT FOLDER        list the files that a folder lacks, and delete the files that do not belong
join ROOT FILE [START]    add the uploaded chunk to a file, and print the file's size
unpack ARCHIVE            unpack into the current folder
read ARCHIVE              check that the archive is undamaged
set-aside CACHE FOLDER [VENV]
                          move the large packages out of uv's cache, and copy the files that a venv still shares
put-back CACHE FOLDER     move those packages back
disk-use ROOT             measure the root's folders, where there is no `du`
preview-prune ROOT [GENERATION...]
                          list what pruning would free, if these generations are kept for a rollback
prune ROOT [GENERATION...]
                          delete what `preview-prune` lists
"""

import importlib
import json
import os
import sys

# Each command imports only its own module, because Python caches no bytecode for a zip file and `follow` runs often.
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
    "read": "fetch.unpacking.verify_archive",
    "set-aside": "install.uv_cache.set_aside",
    "put-back": "install.uv_cache.put_back",
    "disk-use": "disk.usage.like_du",
    "preview-prune": "disk.prune.preview",
    "prune": "disk.prune.prune",
}


def main() -> None:
    os.umask(0o022)
    module, _, function = _COMMANDS[sys.argv[1]].rpartition(".")
    print(json.dumps(getattr(importlib.import_module(f"worker.{module}"), function)(*sys.argv[2:])))
