"""Looks up the commits that `labrig lock --upgrade huggingface_models` locks."""

from typing import cast

from labrig.fetch import controller_jobs
from labrig.inputs.lock import SOURCE, Pin
from labrig.inputs.settings import Settings
from labrig.plan.huggingface_entries import SETTING, repositories
from labrig.shared.models import Listing
from labrig.site.site import Site

MODELS = SETTING


def newest_commits(site: Site, settings: Settings) -> list[Pin]:
    """Return a pin for each branch or tag of a host's models. An offline host could not get a newer commit's files."""
    pins = []
    for repository in () if settings["offline"] else repositories(settings.environments().values()):
        if not repository.is_a_commit:
            listing = controller_jobs.run(repository.listing_request(settings), site.root, settings, lambda _: None)
            pins.append(Pin(SOURCE, repository.asked, {"commit": cast(Listing, listing)["commit"]}))
    return pins
