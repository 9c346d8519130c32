"""A stand-in for the WebUIs. It writes, serves, installs and imports where they do, and has no model or Gradio."""

from modules import launch_utils

run_pip = launch_utils.run_pip

if __name__ == "__main__":
    launch_utils.start()
