"""Plans `huggingface_models`."""

from labrig.component.context import Context
from labrig.plan.model import HostPlan


def plan_models(plan: HostPlan, context: Context) -> None:
    pass


def variables(context: Context, host_context: Context) -> dict[str, str]:
    return {}
