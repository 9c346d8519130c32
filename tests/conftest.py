import pytest


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Return a folder that is not named after the test, since messages quote paths and tests search the messages."""
    return tmp_path_factory.mktemp("test")
