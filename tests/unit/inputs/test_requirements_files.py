"""`python_requirements`: pip's files with pip as the oracle, pyproject.toml and conda's environment.yml."""

import json
import subprocess
import sys

import pytest
from packaging.requirements import Requirement

from labrig.errors import InputError
from labrig.inputs.wanted import wanted_packages
from labrig.shared.requirements import release_key
from labrig.site.site import Site

A, B = "a" * 64, "b" * 64
_PIP = """
import json
from pip._internal.network.session import PipSession
from pip._internal.req.req_file import parse_requirements
print(json.dumps([[line.requirement, line.constraint] for line in parse_requirements("course/all.txt", PipSession())]))
"""


@pytest.fixture
def wanted(folder):
    def wanted(files, entry=None, **settings):
        for name, text in files.items():
            folder.write(name, text)
        folder.settings(python_requirements=[entry or next(iter(files))], **settings)
        site = Site(folder.root)
        site.check(["localhost"])
        return wanted_packages(site.settings("localhost"))

    return wanted


def test_requirements_and_constraints_are_those_that_pip_reads(wanted, monkeypatch):
    monkeypatch.setenv("COURSE_VERSION", "1.16")
    files = {
        "course/all.txt": f"""
            # a comment \\
            numpy >= 2, <3  # why
            -r base/more.txt
            --constraint=../pins.txt
            pywin32 ; sys_platform == "win32"
            Pillow[xmp]==11.0 \\
                --hash=sha256:{A} \\
                --hash sha256:{B}
                # via something
            six==${{COURSE_VERSION}}
            tool @ https://files.example/tool-1.0-py3-none-any.whl#sha256={A} ; python_version >= "3.10"
            --prefer-binary
        """,
        "course/base/more.txt": "\ufeffrich\r\n-c 'pins of base.txt'\r\n-rlast.txt",
        "course/base/pins of base.txt": "pygments<3",
        "course/base/last.txt": "tqdm\\",
        "pins.txt": "numpy!=2.1.0",
    }

    found = wanted(files)

    expected = json.loads(subprocess.check_output([sys.executable, "-c", _PIP]))
    for lines, is_constraint in ((found.lines, False), (found.options.constraints, True)):
        assert list(map(Requirement, lines)) == [Requirement(line) for line, kind in expected if kind == is_constraint]
    assert len(found.lines) == 7
    assert found.options.hashes == {"pillow==11": (A, B)}


@pytest.mark.parametrize(
    ("release", "key"),
    [("Foo_Bar==1.0.0", "foo-bar==1"), ("a==1.0.10", "a==1.0.10"), ("a==2.10.0rc1", "a==2.10rc1"), ("a==0.0", "a==0")],
)
def test_a_release_has_one_key_however_its_version_is_padded(release, key):
    assert release_key(release) == key


def test_index_options_and_urls(wanted):
    text = """
        --extra-index-url https://replaced.example
        -i https://course.example/simple
        --extra-index-url=https://extra.example/simple --pre
        -f https://links.example/ --trusted-host links.example --no-binary a,b
        -e git+https://git.example/kit.git@v1#egg=kit&subdirectory=src
        https://files.example/my_tool-1.0-py3-none-any.whl ; os_name == "posix"
    """
    found = wanted({"requirements.txt": text})

    assert list(map(Requirement, found.lines)) == [
        Requirement("kit @ git+https://git.example/kit.git@v1#subdirectory=src"),
        Requirement('my_tool @ https://files.example/my_tool-1.0-py3-none-any.whl ; os_name == "posix"'),
    ]
    hosts = [url.split("/")[2] for url in found.options.urls]
    assert hosts == ["course.example", "extra.example", "links.example"]
    assert found.options.flags == (
        *("--prerelease=allow", "--allow-insecure-host=links.example", "--no-binary=a", "--no-binary=b"),
    )


def test_a_frozen_file_gives_its_torch_but_not_its_authors_card(wanted):
    text = "--index-url https://download.pytorch.org/whl/cu128\ntorch==2.8.0+cu128\nnvidia-cudnn-cu12==9.10.2\n"
    found = wanted({"requirements.txt": text + "triton==3.4.0\nnvidia-ml-py==13.0"}, python_packages_extra=["rich"])
    assert (found.lines, found.options) == (("rich", "torch==2.8.0", "nvidia-ml-py==13.0"), None)


PYPROJECT = """
[project]
name = "Course"
requires-python = ">=3.11.4,<3.14"
dependencies = ["numpy>=2", "kit", "private"]
[project.optional-dependencies]
plots = ["matplotlib"]
all = ["course[plots]; os_name == 'posix'", "course[all]"]
[dependency-groups]
lint = ["ruff"]
dev = [{include-group = "lint"}, "pytest"]
[tool.uv]
constraint-dependencies = ["numpy<3"]
index = [{name = "own", url = "https://own.example/simple", explicit = true}]
[tool.uv.sources]
kit = {git = "https://git.example/kit", tag = "v1"}
private = {index = "own"}
"""


def test_a_pyproject_gives_its_dependencies_extras_groups_and_sources(wanted):
    found = wanted({"pyproject.toml": PYPROJECT}, "pyproject.toml[all, dev]")

    expected = ["numpy>=2", "kit @ git+https://git.example/kit@v1", "private", "matplotlib; os_name == 'posix'"]
    assert list(map(Requirement, found.lines)) == list(map(Requirement, [*expected, "ruff", "pytest"]))
    assert (found.options.constraints, found.options.urls) == (("numpy<3",), ["https://own.example/simple"])
    assert found.python == (("pyproject.toml[all, dev]", "<3.14,>=3.11"),)


ENVIRONMENT = """
name: course
channels: [pytorch, nvidia]
dependencies:
  - python=3.11.9=h955ad1f_0
  - pytorch::pytorch=2.8
  - pytorch-cuda=12.8
  - numpy >= 1.26, <3
  - pandas=2.2.3=py311_0
  - scipy 1.14.*
  - python-graphviz
  - ffmpeg
  - sel(win): psutil
  - pip
  - pip:
      - -r file:more.txt
      - einops==0.8.1
"""


def test_condas_packages_become_their_equivalents(wanted):
    found = wanted({"environment.yml": ENVIRONMENT, "more.txt": "timm"}, conda_equivalents={"ffmpeg": None})

    expected = ["torch==2.8.*", "numpy>=1.26,<3", "pandas==2.2.3", "scipy==1.14.*", "graphviz"]
    expected += ["psutil; sys_platform == 'win32'", "timm", "einops==0.8.1"]
    assert list(map(Requirement, found.lines)) == list(map(Requirement, expected))
    assert found.python == (("environment.yml", "==3.11.*"),)


def test_every_conda_package_without_an_equivalent_is_named(wanted):
    files = {"environment.yml": "dependencies: [ffmpeg, numpy,\n  gdal=3.9]"}
    with pytest.raises(InputError) as error:
        wanted(files)

    first, second = error.value.messages
    assert first.startswith("environment.yml:1: the conda package ffmpeg has no known equivalent; put the equivalent")
    assert second.startswith("environment.yml:2: the conda package gdal has no known equivalent")
    assert wanted(files, conda_equivalents={"ffmpeg": None, "gdal": "GDAL"}).lines == ("numpy", "GDAL==3.9.*")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r.txt", "six\nnumpy=2.1", r"r.txt:2: expected a requirement such as numpy>=2, found 'numpy=2.1'"),
        ("r.txt", "-r absent.txt", "r.txt:1: there is no file absent.txt"),
        ("r.txt", "-r ./r.txt", "includes itself"),
        ("r.txt", "-r https://files.example/r.txt", "save the file in the site"),
        ("r.txt", "-e .", r"r.txt:1: \. is a path"),
        ("r.txt", "wheels/a-1-py3-none-any.whl", "is a path"),
        ("r.txt", "a @ file:///home/me/a", "is a path"),
        ("r.txt", "git+https://git.example/a", "the package's name before its URL"),
        ("r.txt", "-f wheels", "goes in `wheelhouse`"),
        ("r.txt", "--index-urll x", "expected pip's options"),
        ("r.txt", f"six --hash=sha256:{A}", "to have an exact version"),
        ("r.txt", "six==1 --hash=md5:00", "expected --hash=sha256"),
        ("r.txt", "-i https://me:${UNSET_TOKEN}@own.example", "UNSET_TOKEN is not set"),
        ("pyproject.toml", "[project", "expected TOML"),
        ("pyproject.toml", "[project]\ndependencies = 'six'", "project.dependencies to be a list"),
        ("pyproject.toml", "[tool.poetry.dependencies]\nsix = '*'", "poetry export"),
        ("pyproject.toml", "[project]\ndynamic = ['dependencies']", "known only after a build"),
        ("pyproject.toml", "[project]\ndependencies = ['a']\n[tool.uv.sources]\na = {path = '..'}", "is a path"),
        (
            "pyproject.toml",
            "[project]\ndependencies = []\n[tool.uv]\nconstraint-dependencies = ['a @ https://me:pw@own.example/a.zip']",
            "no extras and no URL",
        ),
        ("r.txt", "http://[bad/x.zip", "the package's name before its URL"),
        ("environment.yml", "name: course", "a list of `dependencies`"),
        ("environment.yml", "dependencies: [numpy 1.2|1.3]", "the version of numpy has no equivalent"),
        ("setup.py", "", "expected a requirements file"),
    ],
)
def test_what_cannot_be_installed_as_written_is_an_error(wanted, name, text, message):
    with pytest.raises(InputError, match=message):
        wanted({name: text})
