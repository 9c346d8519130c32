"""Plans kernels and modules."""

from collections.abc import Mapping

from labrig.component.context import Context
from labrig.inputs.settings import Settings
from labrig.plan.model import HostPlan


def with_ipykernel(
    environments: Mapping[str, Settings], context: Context, applications: object
) -> Mapping[str, Settings]:
    return environments


def plan_publishing(plan: HostPlan, context: Context) -> None:
    pass
