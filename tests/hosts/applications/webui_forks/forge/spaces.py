import os


def folder_of(caller_file):
    result = os.path.join(os.path.dirname(caller_file), 'huggingface_space_mirror')
    return str(result)
