"""Plans the hosts of examples/lab from the descriptions in its machines/ folder."""

from functools import cache

import yaml

from labrig.apply.described import plan_described
from labrig.site.site import Site
from tests.sites import REPOSITORY

LAB = REPOSITORY / "examples/lab"


@cache
def lab_site():
    return Site(LAB)


def group_variables(host):
    """Return the variables that the host has beyond those of `all`. A described machine is in no group."""
    inventory = lab_site().inventory
    shared = inventory.groups["all"].merged()
    variables = inventory.variables_of(host).items()
    return {name: variable.value for name, variable in variables if variable is not shared.get(name)}


def plan_machine(hardware, variables, folder):
    path = folder / f"{hardware}.yml"
    path.write_text((LAB / "machines" / path.name).read_text() + yaml.safe_dump({"vars": variables}))
    return plan_described(lab_site(), path)
