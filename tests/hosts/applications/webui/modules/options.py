from os.path import join

from modules.paths_internal import script_path

DAMAGED_SETTINGS = join(script_path, "tmp", "config.json")
