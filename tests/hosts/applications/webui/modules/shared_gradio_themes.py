from os.path import join

from modules.paths_internal import script_path

THEMES = join(script_path, 'tmp', 'gradio_themes')
