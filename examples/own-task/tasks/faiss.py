"""Faiss, for vector search: a component that labrig does not ship."""

from labrig.api import Choice, Component, Context, Index, Packages, Proof, Refusal


class Faiss(Component):
    name = "faiss"
    auto = False  # only where `stack` or `stack_extra` names it
    takes = ("version", "installed_patches")  # the settings faiss_version and faiss_installed_patches
    pinned_by = ("faiss_version",)

    def choose(self, context: Context) -> Choice:
        # The locked release comes first, so a new row in the catalogue moves no host.
        rows = context.releases(context.catalogue.rows("faiss"))
        if not rows:
            wanted = context.own("version")
            raise Refusal("unknown-version", f"the catalogue lacks Faiss {wanted}", "add it to catalogue/faiss.yml")
        row = rows[0]
        return Choice(
            "wheel",
            "its wheel runs on any processor",
            row["version"],
            evidence=row["evidence"],
            python=row["python"],
            install=Packages((Index("the default index", (f"faiss-cpu=={row['version']}",)),)),
            proof=Proof("faiss", {"index": context.settings["faiss_index"]}, per_gpu=False),
            pin={"version": row["version"]},
        )
