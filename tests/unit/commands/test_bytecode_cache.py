import pytest

from tests.sites import SiteFolder


@pytest.mark.parametrize("forbidden", ["", "1"])
def test_labrigs_bytecode_is_cached_under_pyinfra_unless_bytecode_is_disabled(tmp_path, forbidden):
    site = SiteFolder.new(tmp_path / "site")
    site.write("tasks/_helper.py", "")
    site.write("tasks/own.py", "from . import _helper\n")
    site.env |= {"PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode"), "PYTHONDONTWRITEBYTECODE": forbidden}
    site.run("pyinfra", "inventory.py", "deploy.py", "--limit", "nobody", expect=2)
    assert any(tmp_path.glob("bytecode/**/labrig/run/entry.*.pyc")) != bool(forbidden)
    assert not any(tmp_path.glob("bytecode/**/site/tasks/*.pyc"))
