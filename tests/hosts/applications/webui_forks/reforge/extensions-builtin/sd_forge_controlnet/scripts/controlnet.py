import runpy

runpy.run_path(f"{scripts.basedir()}/lib_controlnet/controlnet_ui/preset.py", {"scripts": scripts})
