from contextlib import ExitStack, closing

import pytest

from tests.hosts import images
from tests.hosts.guides.reader import Reader


@pytest.fixture
def newcomer(boot, repository):
    """Return a function that boots a controller with further nspawn arguments, and returns the reader at it."""
    with ExitStack() as readers:

        def start(*arguments):
            controller = boot(f"--bind-ro={repository}:/srv/labrig", *arguments, packages=(*images.WITH_PYTHON, "curl"))
            return readers.enter_context(closing(Reader(controller)))

        yield start


@pytest.fixture
def reader(newcomer):
    """A reader who has installed labrig. Run pytest with -s to see each command's output."""
    reader = newcomer()
    reader.install_labrig()
    return reader
