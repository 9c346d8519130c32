"""Job."""

from labrig.shared.publishing import PublishFiles
from worker.job import Job


def publish(job: Job[PublishFiles]) -> None:
    pass
