"""Plans `system_packages`."""

from labrig.component.context import Context
from labrig.plan.model import HostPlan


def plan_system_packages(plan: HostPlan, context: Context) -> None:
    pass
