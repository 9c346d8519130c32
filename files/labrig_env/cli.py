"""Use this machine's AI stack, and create your own environments on top of it.

The stack is the software that your administrator installed with labrig, such
as Python, torch and llama.cpp. No command here needs administrator rights.
Run `labrig-env COMMAND --help` to learn more about a command.

Examples:
  labrig-env activate            # start a shell that uses the stack
  labrig-env new ~/thesis        # create an environment for your own packages
  labrig-env activate ~/thesis   # start a shell that uses that environment
"""

import argparse
import inspect
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from labrig.shared.errors import JobError
from labrig.shared.paths import DEFAULT_ENVIRONMENT
from labrig_env import activation, checking, kernels, listing, rebasing
from labrig_env.activation import Activation
from labrig_env.errors import FAILED, INTERRUPTED, OK, BadInput, Failure
from labrig_env.personal import Personal
from labrig_env.stack import Generation, Stack

Options = argparse.Namespace

_FOLDER_HELP = "The folder of a personal environment. Without DIR, the shared stack is used."
_ENVIRONMENT_HELP = "Use the shared environment with this name. `labrig-env list` shows the names."


def activate(stack: Stack, options: Options) -> int:
    """Start a shell that uses the stack or your own environment.

    On a terminal, this command starts a new shell, which you leave with `exit`.
    When the output is captured, the command prints a script that activates your
    current shell instead, and `deactivate` undoes that.

    Examples:
      labrig-env activate
      labrig-env activate ~/thesis
      eval "$(labrig-env activate)"
    """
    active = _activation(stack, options)
    if options.print or not (options.subshell or sys.stdout.isatty()):
        sys.stdout.buffer.write(active.script(options.shell).encode(errors="surrogateescape"))
        return OK
    print(f"Starting a new shell that uses {options.folder or 'the stack'}. Type `exit` to leave.", file=sys.stderr)
    return active.run(activation.subshell(options.shell))


def run(stack: Stack, options: Options) -> int:
    """Run one command with the stack or your own environment.

    Write the command after `--`. Your shell is not changed, so this suits scripts
    and batch jobs. The exit code is that of your command.

    Examples:
      labrig-env run -- python train.py
      labrig-env run ~/thesis -- python train.py
    """
    if not options.command:
        raise BadInput("name a command after `--`, as in: labrig-env run -- python train.py")
    return _activation(stack, options).run(options.command)


def check(stack: Stack, options: Options) -> int:
    """Test that the stack works for your account.

    Each component runs a short test, called a proof, on this machine. The exit
    code is 1 if a proof fails, and 3 if the GPU has too little free memory.

    Examples:
      labrig-env check
      labrig-env check torch
    """
    return checking.check(stack.live(_environment(options)), options.components, as_json=options.json)


def new(stack: Stack, options: Options) -> int:
    """Create a personal environment for your own packages.

    A personal environment is a Python virtual environment that also sees the
    stack's packages, so it needs no copy of torch. Activate the environment, then
    add packages with `pip install` or `uv pip install`.

    Examples:
      labrig-env new ~/thesis
      labrig-env new ~/coursework -e nlp
    """
    generation = Personal.create(stack, options.folder, _environment(options)).generation()
    print(f"Created {options.folder} on {generation.name}: {generation.summary()}")
    print(f'To use it, run: labrig-env activate "{options.folder}"')
    return OK


def rebase(stack: Stack, options: Options) -> int:
    """Move a personal environment to the current stack.

    A personal environment keeps the version of the stack that it was created on,
    even after an administrator updates the machine. A rebase moves it to the
    current version, and keeps your packages and files. If one of your packages
    conflicts with the new stack, the environment is left unchanged.

    Examples:
      labrig-env rebase ~/thesis
    """

    def live(personal: Personal) -> Generation:
        return stack.live_python(options.environment or personal.environment)

    rebasing.rebase(stack, options.folder, live, resolve=not options.no_deps)
    return OK


def kernel(stack: Stack, options: Options) -> int:
    """Add the stack or your own environment to Jupyter.

    This command registers a Jupyter kernel for your account, and installs
    ipykernel in DIR if necessary. To remove the kernel later, run
    `jupyter kernelspec remove NAME`.

    Examples:
      labrig-env kernel ~/thesis
      labrig-env kernel ~/thesis --name thesis
    """
    kernels.register(stack, _environment(options), _personal(stack, options), options.name)
    return OK


def list_(stack: Stack, _: Options) -> int:
    """List the shared environments and your personal ones.

    After you delete the folder of a personal environment, run this command so
    that labrig stops keeping an old version of the stack for it.

    Examples:
      labrig-env list
    """
    listing.show(stack)
    return OK


def _environment(options: Options) -> str:
    return str(options.environment or DEFAULT_ENVIRONMENT)


def _personal(stack: Stack, options: Options) -> Personal | None:
    if options.folder and options.environment:
        raise BadInput("give either DIR or --environment, not both")
    return Personal.open(stack, options.folder) if options.folder else None


def _activation(stack: Stack, options: Options) -> Activation:
    if not (personal := _personal(stack, options)):
        return Activation(stack.live(_environment(options)))
    return Activation(
        stack.live(personal.environment) if personal.environment in stack.environments() else [], personal
    )


def _parser() -> argparse.ArgumentParser:
    # The docstrings are printed as they are written, so their lines fit a terminal of 80 columns.
    as_written = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("labrig-env", description=__doc__, formatter_class=as_written)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def add(action: Callable[[Stack, Options], int], *, folder: str = "") -> argparse.ArgumentParser:
        name, text = action.__name__.rstrip("_"), inspect.getdoc(action) or ""
        sub = commands.add_parser(name, help=text.partition("\n")[0], description=text, formatter_class=as_written)
        sub.set_defaults(action=action)
        if folder:
            count = None if action in (new, rebase) else "?"
            sub.add_argument(
                "folder", metavar="DIR", nargs=count, type=lambda path: Path(path).expanduser().resolve(), help=folder
            )
        if action is not list_:
            sub.add_argument("-e", "--environment", metavar="NAME", help=_ENVIRONMENT_HELP)
        return sub

    sub = add(activate, folder=_FOLDER_HELP)
    sub.add_argument(
        "--shell",
        choices=activation.SHELLS,
        default=activation.usual_shell(),
        help="The kind of shell to start or to print a script for. The default is %(default)s.",
    )
    mode = sub.add_mutually_exclusive_group()
    mode.add_argument("--print", action="store_true", help="Print the activation script, even on a terminal.")
    mode.add_argument("--subshell", action="store_true", help="Start a new shell, even without a terminal.")
    add(run, folder=_FOLDER_HELP)
    sub = add(check)
    sub.add_argument("components", metavar="COMPONENT", nargs="*", help="Test only these components, such as torch.")
    sub.add_argument("--json", action="store_true", help="Print the results as JSON.")
    add(new, folder="The folder for the new environment. It must be empty or not exist yet.")
    sub = add(rebase, folder="The folder of your personal environment.")
    sub.add_argument("--no-deps", action="store_true", help="Do not check or install your packages' dependencies.")
    add(kernel, folder=_FOLDER_HELP).add_argument("--name", help="The name of the kernel in Jupyter.")
    add(list_)
    return parser


def main(root: str, arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    end = arguments.index("--") if "--" in arguments and arguments[0] == "run" else len(arguments)
    options = _parser().parse_args(arguments[:end] or ["--help"])
    options.command = arguments[end + 1 :]
    try:
        return int(options.action(Stack(Path(root)), options))
    except (Failure, JobError, OSError) as error:
        print(f"labrig-env: {error}", file=sys.stderr)
        return error.status if isinstance(error, Failure) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
