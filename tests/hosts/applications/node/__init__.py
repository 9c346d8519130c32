import logging
from pathlib import Path

import six

# Many nodes write their settings beside their code, or below the working folder, as they load.
Path(__file__).with_name("settings.json").touch()
Path("custom_nodes", Path(__file__).parent.name, "log").touch()

try:
    import optional_kernels  # noqa: F401
except ImportError:
    logging.warning("Text: the fast kernels are unavailable.", exc_info=True)

NODE_CLASS_MAPPINGS = {"Text": six.text_type}
