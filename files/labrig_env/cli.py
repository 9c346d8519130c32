"""Use this machine's AI stack, check it, and make environments of your own on top of it."""

import argparse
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


def activate(stack: Stack, options: Options) -> int:
    """Start a shell with the stack, or DIR, in use. Into a pipe, print the script that does it to this shell."""
    active = _activation(stack, options)
    if options.print or not (options.subshell or sys.stdout.isatty()):
        sys.stdout.buffer.write(active.script(options.shell).encode(errors="surrogateescape"))
        return OK
    print(f"A new shell, with {options.folder or 'the stack'} in use. `exit` leaves it.", file=sys.stderr)
    return active.run(activation.subshell(options.shell))


def run(stack: Stack, options: Options) -> int:
    """Run the command that follows `--` with the stack, or DIR, in use."""
    if not options.command:
        raise BadInput("name a command after `--`, as in: labrig-env run -- python train.py")
    return _activation(stack, options).run(options.command)


def check(stack: Stack, options: Options) -> int:
    """Run the proofs of the live stack, as you."""
    return checking.check(stack.live(_environment(options)), options.components, as_json=options.json)


def new(stack: Stack, options: Options) -> int:
    """Make a personal environment in DIR, on top of the live stack."""
    generation = Personal.create(stack, options.folder, _environment(options)).generation()
    print(f"{options.folder} is on {generation.name}: {generation.summary()}")
    print(f'To use it: labrig-env activate "{options.folder}"')
    return OK


def rebase(stack: Stack, options: Options) -> int:
    """Move DIR to the stack that is live now, with your own packages."""

    def live(personal: Personal) -> Generation:
        return stack.live_python(options.environment or personal.environment)

    rebasing.rebase(stack, options.folder, live, resolve=not options.no_deps)
    return OK


def kernel(stack: Stack, options: Options) -> int:
    """Register a Jupyter kernel for the stack, or for DIR."""
    kernels.register(stack, _environment(options), _personal(stack, options), options.name)
    return OK


def list_(stack: Stack, _: Options) -> int:
    """Show what is live, and your personal environments."""
    listing.show(stack)
    return OK


def _environment(options: Options) -> str:
    return str(options.environment or DEFAULT_ENVIRONMENT)


def _personal(stack: Stack, options: Options) -> Personal | None:
    if options.folder and options.environment:
        raise BadInput("give DIR or --environment, not both")
    return Personal.open(stack, options.folder) if options.folder else None


def _activation(stack: Stack, options: Options) -> Activation:
    if not (personal := _personal(stack, options)):
        return Activation(stack.live(_environment(options)))
    return Activation(
        stack.live(personal.environment) if personal.environment in stack.environments() else [], personal
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("labrig-env", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(action: Callable[[Stack, Options], int], *, folder: bool = False) -> argparse.ArgumentParser:
        sub = commands.add_parser(action.__name__.rstrip("_"), help=action.__doc__, description=action.__doc__)
        sub.set_defaults(action=action)
        if folder:
            count = None if action in (new, rebase) else "?"
            sub.add_argument("folder", metavar="DIR", nargs=count, type=lambda text: Path(text).expanduser().resolve())
        if action is not list_:
            sub.add_argument("-e", "--environment", metavar="NAME", help="one of the site's named environments")
        return sub

    sub = add(activate, folder=True)
    sub.add_argument("--shell", choices=activation.SHELLS, default=activation.usual_shell())
    mode = sub.add_mutually_exclusive_group()
    mode.add_argument("--print", action="store_true", help="print the script, even on a terminal")
    mode.add_argument("--subshell", action="store_true", help="start a shell, even without a terminal")
    add(run, folder=True)
    sub = add(check)
    sub.add_argument("components", metavar="COMPONENT", nargs="*", help="only these")
    sub.add_argument("--json", action="store_true")
    add(new, folder=True)
    add(rebase, folder=True).add_argument("--no-deps", action="store_true", help="do not check what your packages need")
    add(kernel, folder=True).add_argument("--name", help="the kernel's name")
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
