"""A fork is identified by the hash of its source, and shown with its version too."""

import pytest

from labrig.machine.installation import Generation
from labrig.plan.changes import contents_of

HASH = "630009d48105"


@pytest.mark.parametrize(
    ("part", "files", "shown"),
    [
        ({"source": "forks/attention"}, ["lib/python3.13/site-packages/flash_attn-2.8.3.dist-info"], "2.8.3"),
        (
            {"checks": [{"name": "version", "message": "1.0.0-dev"}], "source": "https://a.example/b at main"},
            [],
            "1.0.0-dev",
        ),
        ({"source": "https://a.example/b at v2.1"}, [], "v2.1"),
        ({"source": "flash_attn-2.8.3+cu13-cp312-cp312-linux_x86_64.whl"}, [], "2.8.3+cu13"),
        ({"source": "https://a.example/b at HEAD"}, [], None),
    ],
)
def test_a_live_fork_shows_the_best_version_that_is_known(part, files, shown):
    record = {"parts": {"flash-attn": {"version": HASH, "variant": None} | part}, "files": dict.fromkeys(files, "d")}
    contents = contents_of([Generation("default/python-1", record, {})])
    assert contents["component", "flash-attn"] == (f"{shown} ({HASH})" if shown else HASH)


def test_a_planned_fork_shows_the_version_in_its_name(plan, folder):
    folder.write("flash_attn-2.8.3.tar.gz", "")
    planned = plan("10de:2684", driver="580.95", stack=["flash-attn"], flash_attn_source="./flash_attn-2.8.3.tar.gz")
    (change,) = (change for change in planned["changes"] if change["name"] == "flash-attn")
    assert change["to"].startswith("2.8.3 (")
