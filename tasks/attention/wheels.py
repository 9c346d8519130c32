"""The prebuilt wheels that the catalogue knows for a library, in the order in which they are tried."""

from collections.abc import Iterable

from labrig.api import Context, Prebuilt, Source, minor, within


def in_order(
    context: Context, version: str, own: Iterable[Prebuilt], community: Iterable[Prebuilt] = ()
) -> tuple[Prebuilt, ...]:
    """The project's `own` wheels or PyTorch's, then Astral's, then individuals' if the site allows those."""
    return (*own, *_in_indexes(context, version), *(community if context.settings["community_wheels"] else ()))


def _in_indexes(context: Context, version: str) -> Iterable[Prebuilt]:
    torch = context.chosen["torch"]
    series = minor(torch.version or "0")
    for row in context.catalogue.rows("wheel_indexes", component=context.task, version=version):
        suits_the_cards = set(context.targets) <= set(row.get("targets", context.targets))
        if row["system"] == context.system.kind and suits_the_cards and torch.variant in row["torch"].get(series, ()):
            requirement = row["requirement"].format(cuda=torch.facts["runtime"], torch=series)
            source = Source.wheel(
                requirement, f"{row['publisher']}'s index", row["index"].format(variant=torch.variant)
            )
            python = next((span for torches, span in row["python"].items() if within(series, torches)), "")
            yield Prebuilt(source, python, evidence=row["evidence"])
