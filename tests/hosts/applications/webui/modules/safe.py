"""The two checks of a pickle: the WebUI's own of the archive's names, and then a recent torch's."""

import re


def unsafe_torch_load(filename, weights_only=True):
    return not weights_only


def load(filename, *args, **kwargs):
    if not re.fullmatch(r"data.pkl|version|byteorder|data/\d+", filename):
        return False
    return unsafe_torch_load(filename, *args, **kwargs)
