"""Creates worker jobs that run in the test's own process."""

import os

from uv import find_uv_bin

from labrig.shared.requests import JobSettings, Request
from worker.job import Job


def new_job(folder, root, request=None, **settings):
    settings = JobSettings(root=str(root), path=os.environ["PATH"], uv=find_uv_bin(), **settings)
    return Job(folder, settings, request or Request())
