"""The manual's examples go through labrig's own loaders and parsers. Nothing connects to a host."""

import itertools
import json
import re
import shlex
import shutil
import subprocess
from functools import cache

import click
import pytest
import yaml

from labrig.apply.described import plan_described
from labrig.cli import load_commands
from labrig.errors import InputError
from labrig.inputs.connection import RULES as CONNECTION_RULES
from labrig.output.documents import plan_of
from labrig.site.site import Site
from tests.hosts.guides.steps import File, steps
from tests.sites import REPOSITORY, SCRIPTS
from tests.unit.pages import anchors, excerpts, pages

DOCS = REPOSITORY / "docs"
EXCERPTS = [excerpt for page in pages() for excerpt in excerpts(page)]
COMMANDS = load_commands().commands
FOLDERS = "benchmarks|docs|examples|files|labrig|tasks|tests|tools"
PLACEHOLDER = re.compile(r"\b[A-Z]+\b(?!\.md)|[*<{]|\.\.\.")
DIFF = "--- a/file\n+++ b/file\n@@ -1 +1 @@\n-old\n+new\n"


def of_language(*languages):
    return [excerpt for excerpt in EXCERPTS if excerpt.language in languages]


def assert_no_errors(errors):
    if errors := list(errors):
        pytest.fail("\n".join(errors), pytrace=False)


@cache
def variable_names():
    settings = Site(REPOSITORY).schema["properties"]
    return {*settings, *(f"labrig_{name}" for name in settings), *CONNECTION_RULES}


# Settings, inventories, machines and tasks


def file_for(block):
    """Return the path at which a site would keep the block, judging by the block's shape."""
    if block.language == "ini":
        return "inventory/hosts.ini"
    document = yaml.safe_load(block.text)
    if "os" in document:
        return "machine.yml"
    if all(isinstance(value, dict) and value.keys() & {"hosts", "children"} for value in document.values()):
        return "inventory/hosts.yml"
    if all(isinstance(value, dict) and "description" in value for value in document.values()):
        return "tasks/example.yml"
    if all(
        isinstance(value, list) and value and isinstance(value[0], dict) and "date" in value[0]
        for value in document.values()
    ):
        return "catalogue/example.yml"
    return "group_vars/all.yml"


def add_named_files_and_variables(text, folder, monkeypatch):
    """Create stand-ins for the site files and the environment variables that a block names."""
    for name in re.findall(r"lookup\('env', '(\w+)'\)", text):
        monkeypatch.setenv(name, "stand-in")
    for path in re.findall(r"[\w/]*pyproject\.toml", text):
        folder.write(path, "[project]\ndependencies = []\n[dependency-groups]\nplots = ['six']\ndev = []")
    without_comments = re.sub(r"(?m)^#.*", "", text)
    paths = re.findall(r"(?<=[ \[])[\w-]+(?:/[\w.-]+)+(?=[\s,\]}])", without_comments)
    for path in (*paths, *re.findall(r"wheelhouse: (\w+)\s", text)):
        if "." in path.rpartition("/")[2]:
            folder.write(path, "six" if path.endswith(".txt") else DIFF)
        else:
            (folder.root / path).mkdir(parents=True, exist_ok=True)


def add_earlier_catalogue_rows(block, folder):
    for other in of_language("yaml"):
        if other.page == block.page and other.line < block.line and file_for(other).startswith("catalogue"):
            folder.write(f"catalogue/line{other.line}.yml", other.text)


def with_earlier_steps(block, folder):
    """Write the tasks of a guide's earlier steps, and return the block after the text that the guide added before."""
    files = [step for step in steps(block.page) if isinstance(step, File)] if block.page.exists() else []
    earlier = list(itertools.takewhile(lambda file: file.where != str(block), files))
    if earlier == files:
        return block.text
    for file in earlier:
        if file.path.startswith(("tasks/", "files/")):
            folder.write(file.path, file.text)
    own = files[len(earlier)]
    return "".join(file.text for file in earlier if own.append and file.path == own.path) + block.text


def plan_errors(site, machine):
    plan = plan_of(plan_described(site, machine))
    return [] if plan["status"] == "changes" else [f"its plan is {plan['status']}: {plan['problems']}"]


def data_errors(block, folder, monkeypatch):
    try:
        name = file_for(block)
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        return [f"expected a mapping in YAML; mark a fragment as `text`: {error}"]
    if name.startswith("inventory"):
        (folder.root / "inventory/hosts.yml").unlink()
    text = with_earlier_steps(block, folder)
    path = folder.write(name, text)
    add_named_files_and_variables(text, folder, monkeypatch)
    if name == "machine.yml":
        add_earlier_catalogue_rows(block, folder)
    try:
        site = Site(folder.root)
        site.check(site.select([]))
        errors = plan_errors(site, path) if name == "machine.yml" else []
    except InputError as error:
        return [f"as {name}, labrig refuses it, so correct or complete it: {message}" for message in error.messages]
    errors += [*site.near_misses, *(message for message, fails_strict in site.warnings.items() if fails_strict)]
    if name.startswith(("inventory", "group_vars")):
        owners = (*site.inventory.groups.values(), *site.inventory.hosts.values())
        unknown = {name for owner in owners for name in owner.merged()} - variable_names()
        errors += [f"{variable} is no setting, so labrig would ignore it" for variable in sorted(unknown)]
    return errors


def python_errors(block, folder):
    compile(block.text, str(block), "exec")
    if "labrig.api" not in block.text:
        return []
    folder.write("tasks/example.py", block.text)
    for script in re.findall(r'Proof\("(\w+)"', block.text):
        folder.write(f"files/proofs/{script}.py", "")
    stack = re.findall(r'(?m)^    name = "(.+)"', block.text)
    machine = folder.write("ws.yml", {"os": "debian-13", "vars": {"stack": stack}})
    try:
        site = Site(folder.root)
        return plan_errors(site, machine) if stack else ["expected a task with a name"]
    except InputError as error:
        return list(error.messages)


@pytest.mark.parametrize("block", of_language("yaml", "yml", "ini"), ids=str)
def test_yaml_and_ini_examples_pass_the_strict_check(block, folder, monkeypatch):
    assert_no_errors(f"{block}: {error}" for error in data_errors(block, folder, monkeypatch))


@pytest.mark.parametrize("block", of_language("python"), ids=str)
def test_python_examples_load_and_plan(block, folder):
    assert_no_errors(f"{block}: {error}" for error in python_errors(block, folder))


# Command lines


def command_lines(excerpt):
    """Yield the words of each command. In a code span, the brackets around optional parts are dropped."""
    if excerpt.language == "span":
        lines = [re.sub(r"[][]", "", excerpt.text)]
    elif excerpt.language == "console":
        lines = re.findall(r"(?m)^\$ (.*)", excerpt.text)
    else:
        lines = excerpt.text.replace("\\\n", " ").splitlines() * (excerpt.language in ("sh", "", "indented"))
    for line in lines:
        for command in re.split(r" (?:&&|\|\|?|>) |; ", line):
            if found := re.match(r"\s*(?:\w+=\S+ )*(?:\S*bin/)?((?:labrig|pyinfra) .*)", command):
                yield shlex.split(found[1], comments=True)


def labrig_errors(name, arguments, is_complete):
    """Yield the usage errors of a labrig command. A sentence may name a command or an option without its value."""
    if name not in COMMANDS:
        if not (name.startswith("-") or PLACEHOLDER.match(name)):
            yield f"labrig has no command {name!r}; if this is output, put it in a `text` block"
        return
    try:
        COMMANDS[name].make_context(name, list(arguments))
    except click.exceptions.Exit:
        pass  # --help
    except click.UsageError as error:
        lacks_a_value = isinstance(error, click.MissingParameter) or "requires an argument" in error.message
        is_placeholder = isinstance(error, click.BadParameter) and PLACEHOLDER.search(error.message)
        if is_complete or not (lacks_a_value or is_placeholder):
            yield error.format_message()


@cache
def pyinfra_options():
    """Return pyinfra's options, from another process because importing its CLI patches the standard library."""
    return set(re.findall(r"--?[\w-]+", subprocess.check_output([SCRIPTS / "pyinfra", "--help"], text=True)))


def command_errors(excerpt):
    for program, *arguments in command_lines(excerpt):
        if program == "labrig":
            errors = list(labrig_errors(arguments[0], arguments[1:], excerpt.language != "span"))
        else:
            errors = [
                f"pyinfra has no {word}" for word in arguments if word[0] == "-" and word not in pyinfra_options()
            ]
        for option, value in itertools.pairwise(arguments):
            if option == "--data" and not PLACEHOLDER.match(value) and value.split("=")[0] not in variable_names():
                errors.append(f"{value.split('=')[0]} is no setting")
        yield from (f"{excerpt}: `{program} {shlex.join(arguments)}`: {error}" for error in errors)


def test_command_lines_parse():
    assert sum(1 for excerpt in EXCERPTS for _ in command_lines(excerpt)) > len(COMMANDS)
    assert_no_errors(error for excerpt in EXCERPTS for error in command_errors(excerpt))


# Links and files


def link_errors(link):
    if re.match(r"\w+:", link.text):
        return
    name, _, anchor = link.text.partition("#")
    target = link.page.parent / name if name else link.page
    if not target.exists():
        yield f"{link}: the link to {name} leads to no file"
    elif anchor and anchor not in anchors(target):
        yield f"{link}: {target.name} has no heading for #{anchor}; it has {', '.join(anchors(target))}"


def file_errors(excerpt):
    """Yield an error for each missing path in the repository's folders, and for each missing module after `-m`."""
    if excerpt.language not in ("span", "sh", "indented"):
        return
    for path in re.findall(rf"(?:^|(?<=\s))(?<!module load )(?:{FOLDERS})/[^\s:]*", excerpt.text):
        if not PLACEHOLDER.search(path) and not (REPOSITORY / path).exists():
            yield f"{excerpt}: the repository has no {path}; for a site's own file, write NAME in its name"
    for module in re.findall(rf" -m ((?:{FOLDERS})\.[\w.]+)", excerpt.text):
        if not any((REPOSITORY / (module.replace(".", "/") + suffix)).exists() for suffix in (".py", "/__main__.py")):
            yield f"{excerpt}: the repository has no module {module}"


def test_links_resolve():
    assert_no_errors(error for link in of_language("link") for error in link_errors(link))


def test_named_files_exist():
    assert_no_errors(error for excerpt in EXCERPTS for error in file_errors(excerpt))


@pytest.mark.parametrize("listing", ["docs/index.md", "mkdocs.yml"])
def test_every_page_is_listed(listing):
    text = (REPOSITORY / listing).read_text("utf-8")
    names = [page.relative_to(DOCS).as_posix() for page in DOCS.glob("*/*.md")]
    assert_no_errors(f"add {name} to {listing}" for name in names if name not in text)


def test_every_guide_is_followed_by_a_test():
    tests = "".join(path.read_text() for path in REPOSITORY.glob("tests/hosts/guides/test_*.py"))
    names = [page.relative_to(DOCS).as_posix() for page in (*DOCS.glob("guides/*"), *DOCS.glob("getting-started/*"))]
    assert_no_errors(f"no test in tests/hosts/guides follows {name}" for name in names if f'"{name}"' not in tests)


def test_the_manual_builds_into_a_searchable_site(tmp_path):
    shutil.copytree(DOCS, tmp_path / "docs")
    shutil.copy(REPOSITORY / "mkdocs.yml", tmp_path)

    subprocess.run([SCRIPTS / "zensical", "build", "--strict"], cwd=tmp_path, check=True)

    sections = json.loads((tmp_path / "site/search.json").read_text("utf-8"))["items"]
    assert "reference/settings/#maintenance_window" in {section["location"] for section in sections}


# The checks themselves

TASK = """```python
from labrig.api import Component, Unsuitable
class Never(Component):
    name = "never"
    def choose(self, context):
        raise Unsuitable("no", "it suits nothing", "do without")
```
"""


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        ("```yaml\nreboot: sometimes\n```\n", "when-idle"),
        ("```yaml\nfavourite_colour: red\n```\n", "favourite_colour is no setting"),
        ("```yaml\nall:\n  hosts:\n    ws[3:1]:\n```\n", "inventory/hosts.yml"),
        ("```yaml\nos: debian-13\npci: ['10de:ffff']\n```\n", "refused"),
        ("```yaml\ntorch:\n  - {date: 2026-01-01}\n```\n", "expected the row to have"),
        (TASK, "it suits nothing"),
        (TASK.replace("Component, ", "Component, Nothing, "), "cannot be loaded"),
        ("Run `labrig\napply`.", "no command 'apply'"),
        ("`labrig status [--verbose]`", "--verbose"),
        ("```sh\ncd lab && labrig init  # where?\n```\n", "Missing argument"),
        ("```console\n$ labrig plan --data stacks=torch\n```\n", "stacks is no setting"),
        ("So:\n\n    pyinfra inventory.py deploy.py --check\n", "pyinfra has no --check"),
        ("[a page](nowhere.md)", "leads to no file"),
        ("[`a` heading](reference/commands.md#nowhere)", "labrig-plan"),
        ("`tasks/nowhere.py`", "has no tasks/nowhere.py"),
        ("`python -m benchmarks.nowhere`", "no module"),
    ],
    ids=lambda text: text if len(text) < 30 and "\n" not in text else "page",
)
def test_a_wrong_example_is_caught(markdown, message, folder, monkeypatch):
    *_, excerpt = excerpts(REPOSITORY / "docs/wrong.md", markdown)
    errors = {
        "yaml": lambda: data_errors(excerpt, folder, monkeypatch),
        "python": lambda: python_errors(excerpt, folder),
        "link": lambda: link_errors(excerpt),
    }.get(excerpt.language, lambda: [*command_errors(excerpt), *file_errors(excerpt)])()
    assert message in "\n".join(errors)
