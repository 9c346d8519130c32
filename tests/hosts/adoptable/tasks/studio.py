from labrig.api import Application, Mode, Proof


class Studio(Application):
    """A small application that is only ever adopted. It depends on units, as ComfyUI does on torch."""

    name = "studio"
    needs = ("units",)
    libraries = ("doubler",)

    def choose(self, context):
        return context.adopted.choice(Proof("studio"), [Mode("plain")])
