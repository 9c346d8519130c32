"""A site's own tasks: how they are loaded, and which of their errors `labrig check` finds."""

import pytest

from labrig.apply.described import check_tasks, plan_described
from labrig.errors import InputError
from labrig.inputs.lock import PACKAGES, Pin
from labrig.plan.builds.build import builds_of
from labrig.plan.packages.environment import environment_request
from labrig.plan.packages.locked import packages_asked
from labrig.site.site import Site

HEADER = "from labrig.api import *\n"
PACKAGE = 'install=Packages((Index("the default index", (self.name,)),))'


def task(name, choice=f'Choice("wheel", "why", "1", {PACKAGE})', attributes=""):
    return f"""{HEADER}
class Mine(Component):
    name = "{name}"
    {attributes}
    def choose(self, context):
        return {choice}
"""


def planned(folder, site=None):
    machine = folder.write("ws.yml", {"os": "debian-13", "pci": [], "vars": {"stack": ["alpha", "beta"]}})
    return plan_described(site or Site(folder.root), machine).plan


def step_keys(plan):
    return [step.key for step in plan.steps]


@pytest.mark.parametrize(
    ("choice", "attributes", "message"),
    [
        ('Choice("wheeel", "why")', "", "how: expected one of wheel, .*; found 'wheeel'"),
        ('Choice("wheel", "why", evidence="gut feeling")', "", "evidence: expected one of documented"),
        ('Choice("wheel", "why", proof=Proof("nothing"))', "", "proof: expected a file files/proofs/nothing.py"),
        ('Choice("wheel", "why", tools=("hammer",))', "", "tools: expected one of .*; found 'hammer'"),
        ('Choice("wheeel" if context.vendor == "amd" else "wheel", "why")', "auto = False", "found 'wheeel'"),
        ("None", "", "expected `choose` to return a Choice, found None"),
        ('Choice("wheel", "why")', 'takes = ("verison",)', "takes: expected some of version, .*'verison'"),
        ('Choice("wheel", "why")', 'pinned_by = ("mine_size",)', "pinned_by: .*'mine_size'"),
    ],
)
def test_an_invalid_task_is_found_without_a_host(folder, choice, attributes, message):
    folder.write("tasks/mine.py", task("mine", choice, attributes))

    with pytest.raises(InputError, match=f"the task mine: .*{message}"):
        check_tasks(Site(folder.root))


def test_check_exits_with_2_for_an_invalid_task_and_warns_of_a_crash(folder):
    folder.write("tasks/mine.py", task("mine", 'Choice("wheeel", "why")'))
    assert "found 'wheeel'" in folder.run("labrig", "check", expect=2).stderr

    folder.write("tasks/mine.py", task("mine", 'Choice("wheel", context.gpus[0].name)'))
    assert "could not be planned for Linux without a GPU: IndexError" in folder.run("labrig", "check").stderr
    folder.run("labrig", "check", "--strict", expect=2)


def test_the_names_of_task_files_change_no_key(folder):
    first, second = folder.write("tasks/a.py", task("alpha")), folder.write("tasks/b.py", task("beta"))
    before = step_keys(planned(folder))

    first.rename(second.with_name("z.py"))

    assert step_keys(planned(folder)) == before
    assert any(key.startswith("default-python-") for key in before)


@pytest.mark.parametrize(("after", "expected"), [("()", ["beta", "alpha"]), ('("alpha",)', ["alpha", "beta"])])
def test_components_keep_the_locks_order_unless_a_task_requires_another_order(folder, after, expected):
    folder.write("tasks/a.py", task("alpha"))
    folder.write("tasks/b.py", task("beta", attributes=f"after = {after}"))
    site = Site(folder.root)

    def parts():
        (stack,) = planned(folder, site).stacks
        return environment_request(stack, builds_of(stack), site.tasks).parts

    reordered = {name: parts()[name] for name in ("python", "beta", "alpha")}
    site.lock.pins.append(Pin(PACKAGES, packages_asked(reordered, "linux"), {}))

    assert list(parts()) == ["python", *expected]


def test_a_component_can_be_one_folder(folder, plan):
    choice = 'Choice("wheel", context.settings["mine_why"], context.catalogue.rows("mine")[0]["version"])'
    folder.write("tasks/mine/__init__.py", "")
    folder.write("tasks/mine/mine.py", task("mine", choice))
    folder.write("tasks/mine/settings.yml", {"mine_why": {"type": "string", "default": "so", "description": "Why."}})
    row = {"version": "7", "source": "a test", "date": "2027-01-02", "evidence": "documented"}
    folder.write("tasks/mine/catalogue.yml", {"mine": [row]})

    assert plan(stack=["mine"])["components"]["mine"] == {"how": "wheel", "version": "7", "why": "so"}


def test_a_task_file_may_have_the_name_of_one_of_labrigs_folders(folder, plan):
    folder.write("tasks/drivers.py", task("mine"))

    assert plan("10de:2684", stack=["mine"])["components"]["mine"]["how"] == "wheel"


def test_a_task_is_checked_even_if_a_setting_needs_a_hosts_variable(folder):
    folder.hosts(ws={"rack": "a"})
    folder.settings(install_root="/opt/{{ rack }}")
    folder.write("tasks/mine.py", task("mine", 'Choice("wheeel", "why")'))

    with pytest.raises(InputError, match="found 'wheeel'"):
        check_tasks(Site(folder.root))


def test_a_task_can_be_in_the_init_file_of_its_folder(folder):
    folder.write("tasks/mine/__init__.py", task("mine"))

    assert "mine" in Site(folder.root).tasks.components


def test_a_named_task_without_choose_is_an_error(folder):
    folder.write("tasks/mine.py", task("mine").replace("def choose", "def chose"))

    with pytest.raises(InputError, match=r"tasks/mine\.py: the task cannot be loaded: .*choose"):
        Site(folder.root)


def test_a_task_may_ask_for_the_compiler_that_a_toolkit_needs_on_windows(folder, plan):
    tools = "context.system.compilers(cuda_toolkit(context).toolkit)"
    folder.write("tasks/mine.py", task("mine", f'Choice("wheel", "why", "1", {PACKAGE}, tools={tools})'))

    planned = plan("10de:2684", os="windows-11", driver="581.10", stack=["mine"])

    assert any("MSVC >=" in step["why"] for step in planned["steps"])
