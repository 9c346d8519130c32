"""A task for test sites. Like torch, the package comes from a vendor's index, in a build for the host's driver."""

from labrig.api import Choice, Component, Index, Packages, numbers


class Engine(Component):
    name = "engine"
    auto = False

    def choose(self, context):
        rows = context.locked_first(context.catalogue.rows("engine"), _pin)
        row = next(row for row in rows if numbers(context.driver.version or "0") >= numbers(row["driver"]))
        exact = f"engine=={row['version']}+{row['variant']}"
        packages = Packages((Index("the vendor's index", (exact,), row["index"]),), (f"engine=={row['version']}",))
        return Choice("wheel", "it is small", row["version"], row["variant"], install=packages, pin=_pin(row))


def _pin(row):
    return {"version": row["version"], "variant": row["variant"]}
