import os

import spaces
from modules.paths_internal import script_path


class Space:
    def __init__(self, name):
        self.app = f"{script_path}/extensions-builtin/{name}/forge_app.py"
        root_path = os.path.dirname(self.app)
        self.hf_path = os.path.join(root_path, 'huggingface_space_mirror')

    def install(self):
        """Return the folder of the download, and the folder in which the Space looks for it."""
        os.makedirs(self.hf_path)
        return self.hf_path, spaces.folder_of(self.app)
