"""Which modules a package's proof imports. The file lists are taken from the named packages' wheels."""

import pytest

from proofs.modules import main_modules


@pytest.mark.parametrize(
    ("package", "files", "modules"),
    [
        ("opencv-python", "cv2/__init__.py cv2/cv2.abi3.so opencv_python.libs/libpng16-1a.so", ["cv2"]),
        ("pyyaml", "_yaml/__init__.py yaml/__init__.py", ["yaml"]),
        ("setuptools", "setuptools/__init__.py pkg_resources/__init__.py", ["setuptools"]),
        ("protobuf", "google/_upb/_message.abi3.so google/protobuf/__init__.py", ["google.protobuf"]),
        ("ruamel-yaml", "ruamel/yaml/__init__.py ruamel/yaml/main.py", ["ruamel.yaml"]),
        ("scikit-learn", "sklearn/__init__.py sklearn/tests/__init__.py", ["sklearn"]),
        ("six", "six.py", ["six"]),
        ("jupyter", "jupyter-1.1.1.dist-info/METADATA", []),
        ("nvidia-cublas", "nvidia/cu13/lib/libcublas.so.13 nvidia/cu13/lib/libnvblas.so", []),
        ("careless", "tests/__init__.py tests/a.py docs/conf.py setup.py examples/a.py real/__init__.py", ["real"]),
        ("examples", "examples/__init__.py", ["examples"]),
    ],
)
def test_a_packages_main_modules_are_found_from_its_files(package, files, modules):
    assert main_modules(package, files.split()) == modules
