from labrig.api import Address, Choice, Component, Index, Packages, Proof, Service


class Echo(Component):
    name = "echo"
    auto = False
    takes = ("version",)

    def choose(self, context):
        version, settings = context.own("version") or "1.16.0", context.settings
        address = ("--host", "127.0.0.1", "--port", str(settings["echo_port"]))
        service = Service(
            "echo",
            "python",
            ("-c", (context.site / "server.py").read_text(), *address, settings["echo_word"]),
            Proof("echo", {"port": settings["echo_port"]}, seconds=300),
            Address("127.0.0.1", settings["echo_port"]),
            secrets={"ECHO_KEY": settings["echo_key"]},
            address_flags=("--host", "--port") if settings["echo_keeps_port"] else (),
        )
        packages = Packages((Index("the default index", (f"six=={version}",)),))
        return Choice(
            "wheel", "it is small", version, install=packages, service=service if settings["echo_port"] else None
        )
