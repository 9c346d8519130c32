from os.path import join

from modules.paths_internal import script_path

DAMAGED_CACHE = join(script_path, "tmp", "cache.json")
