"""A start that the controller repeats after a lost connection."""

import json
import subprocess
import sys

from labrig.fetch.worker_zip import worker_zip
from labrig.shared.requests import EndHold, JobSettings, to_message
from tests.hosts.nspawn import wait_until


def test_a_repeated_start_gives_the_jobs_result_and_does_not_run_the_job_again(tmp_path):
    (kit := tmp_path / "kit.zip").write_bytes(worker_zip(tmp_path))
    (hold := tmp_path / "live/.hold.json").parent.mkdir()

    def start(start_id):
        message = to_message(JobSettings(root=str(tmp_path), path="", uv="", start_id=start_id), EndHold())
        command = [sys.executable, "-ISB", kit, "start", tmp_path, "release"]
        return json.loads(subprocess.check_output(command, input=json.dumps(message), text=True))["state"]

    for start_id, stays in (("first", False), ("first", True), ("second", False)):
        hold.touch()
        wait_until(lambda start_id=start_id: start(start_id) == "done", "the job", 20)
        assert hold.exists() == stays
