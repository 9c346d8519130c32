# What a WebUI does with its own tree, and no flag or variable can change. Each patch is applied where it fits.
# The working directory is the user's data folder, so a relative path leads there.
patches:
  - &start
    name: start from a read-only tree
    component: automatic1111
    edits:
      - {file: labrig_start.py, copy: patches/webui_start.py}
      - file: launch.py
        find: "from modules import launch_utils\n"
        replace: |
          if __name__ == "__main__":
              import labrig_start

              labrig_start.prepare()

          from modules import launch_utils
    <<: &all {versions: "", source: the files of each WebUI at the catalogue's first commit, date: 2027-01-04,
              evidence: run}
  # The page names style.css by its full path, and these addresses are relative to that path.
  - &style
    name: addresses in the style sheet
    component: automatic1111
    edits:
      - {file: style.css, find: "url('webui-assets/", replace: "url('repositories/stable-diffusion-webui-assets/"}
      - {file: style.css, find: "url('./file=html/", replace: "url('html/"}
    <<: *all
  # A damaged settings file or cache is moved to tmp, and a downloaded theme is kept there.
  - &tmp
    name: tmp in the data folder
    component: automatic1111
    edits:
      - {file: modules/launch_utils.py, <<: &relative {find: 'join(script_path, "tmp"', replace: 'join("tmp"'}}
      - {file: modules/options.py, <<: *relative}
      - {file: modules/cache.py, <<: *relative}
      - {file: modules/shared_gradio_themes.py, find: "join(script_path, 'tmp'", replace: "join('tmp'"}
    <<: *all
  # The default preview downloads a model in the middle of a job, and without a network the job fails.
  - &preview
    name: a preview without a download
    component: automatic1111
    edits: [{file: modules/shared_options.py, find: 'OptionInfo("Approx NN"', replace: 'OptionInfo("Approx cheap"'}]
    <<: *all
  # The WebUI listens before it adds its API, and crashes if a request comes in between, as a service's check can.
  - &api
    name: a request during the start
    component: automatic1111
    edits:
      - file: modules/api/api.py
        find: '    @app.middleware("http")'
        replace: "    app.middleware_stack = None\n\n    @app.middleware(\"http\")"
    <<: *all
  # The WebUI checks a pickle itself. That check refuses the files that torch 2.7 saves, and from 2.6 on torch's own
  # check refuses many a .ckpt.
  - name: pickles on a newer torch
    component: automatic1111
    edits:
      - {file: modules/safe.py, find: "|version|byteorder|", replace: '|version|byteorder|\.format_version|\.storage_alignment|'}
      - file: modules/safe.py
        find: "return unsafe_torch_load(filename, *args, **kwargs)"
        replace: 'return unsafe_torch_load(filename, *args, **{"weights_only": False, **kwargs})'
    <<: *all
  # Gradio 3 serves no file below a hidden folder. This makes an exception of the folders that hold Gradio itself.
  - &hidden
    name: a hidden install root
    component: automatic1111
    edits:
      - file: gradio/routes.py
        find: 'any(part.startswith(".") for part in abs_path.parts)'
        replace: >-
          any(part.startswith(".") and abs_path.parts[:n] != Path(__file__).parts[:n]
          for n, part in enumerate(abs_path.parts, 1))
    <<: *all

  - {<<: *start, component: forge}
  - {<<: *style, component: forge}
  - {<<: *tmp, component: forge}
  - {<<: *preview, component: forge}
  # On an NVIDIA card, Forge would install its own bitsandbytes over the stack's for each user.
  - name: no bitsandbytes at start-up
    component: forge
    edits: [{file: modules_forge/initialization.py, find: "  try_install_bnb()", replace: "  pass"}]
    <<: *all
    evidence: documented
  - name: Spaces in the data folder
    component: forge
    edits:
      - file: modules_forge/forge_space.py
        find: "self.hf_path = os.path.join(root_path, 'huggingface_space_mirror')"
        replace: |-
          from modules.paths_internal import data_path
                  self.hf_path = os.path.join(data_path, 'forge_spaces', os.path.basename(root_path))
      - file: spaces.py
        find: "result = os.path.join(os.path.dirname(caller_file), 'huggingface_space_mirror')"
        replace: |-
          from modules.paths_internal import data_path
              result = os.path.join(data_path, 'forge_spaces', os.path.basename(os.path.dirname(caller_file)))
    <<: *all
    evidence: documented

  - {<<: *start, component: reforge}
  - {<<: *style, component: reforge}
  - {<<: *tmp, component: reforge}
  - {<<: *preview, component: reforge}
  - {<<: *api, component: reforge}
  - {<<: *hidden, component: reforge}
  - name: ControlNet's presets in the data folder
    component: reforge
    edits:
      - file: extensions-builtin/sd_forge_controlnet/lib_controlnet/controlnet_ui/preset.py
        find: 'os.path.join(scripts.basedir(), "presets")'
        replace: 'os.path.abspath("controlnet_presets")'
    <<: *all
  - name: random resolutions in the data folder
    component: reforge
    edits:
      - file: extensions-builtin/sd_webui_random_resolutions/scripts/random_res_script.py
        find: 'os.path.join(scripts.basedir(), "random_res_config")'
        replace: 'os.path.abspath("random_res_config")'
    <<: *all
