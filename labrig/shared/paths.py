"""The names of files in an install root. Hosts have these names stored, so none may change."""

DEFAULT_ENVIRONMENT = "default"
OWNER = "lib/owner.json"
BUILDS = "cache/builds/"
SENT_WHEELS = "cache/wheels"
WHEELS_ARE_SENT = f"{SENT_WHEELS}/sent"
MANIFEST = "labrig-bundle.json"
# In a generation:
RECORD = "generation.json"
DRAFT_RECORD = "candidate.json"  # stands in for the record while an application is proved
IN_USE_LOCK = "hold"
PATCHED = "patched.sha256"
WORKER_ZIP = "kit.zip"
# The names of state files start with these:
ADOPTED, SERVICE, MODEL, TOOLKIT = "adopted-", "service-", "model-", "toolkit-"


def stored_build(artefact: str) -> tuple[str, str]:
    """Return the path of a build's archive, and of the file with the hash that marks the archive as complete."""
    return f"{BUILDS}{artefact}.tar.gz", f"{BUILDS}{artefact}.sha256"
