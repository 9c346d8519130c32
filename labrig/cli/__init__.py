"""The `labrig` command. It works on the site in the current folder."""

import importlib
import io
import pkgutil
import sys

import click

from labrig.cli import commands
from labrig.errors import ExitCode, InputError

# Commands that people try when they want to deploy.
_DEPLOY_GUESSES = ("apply", "install", "provision", "run", "up")


class _Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _DEPLOY_GUESSES and not ctx.resilient_parsing:
            raise InputError(f"labrig has no command {cmd_name}; to deploy, run `labrig deploy`")
        return super().get_command(ctx, cmd_name)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="labrig", message="%(prog)s %(version)s")
def cli() -> None:
    """Turn a lab's machines into AI workstations.

    labrig works on the site in the current folder. A site holds your inventory and settings. To start, run
    `labrig init FOLDER`, list your hosts, and then run `labrig plan` and `labrig deploy` in that folder.
    """


def load_commands() -> click.Group:
    for module in pkgutil.iter_modules(commands.__path__):
        cli.add_command(importlib.import_module(f"{commands.__name__}.{module.name}").command)
    return cli


def main() -> None:
    sys.dont_write_bytecode = True  # a site's tasks/ stays free of caches
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows takes only one code page
    try:
        load_commands().main(prog_name="labrig", standalone_mode=False)
    except InputError as error:
        from labrig.output import console

        console.show_errors(error)
        sys.exit(ExitCode.BAD_INPUT)
    except click.ClickException as error:
        error.show()
        sys.exit(ExitCode.BAD_INPUT)
    except click.Abort:
        sys.exit(ExitCode.INTERRUPTED)
