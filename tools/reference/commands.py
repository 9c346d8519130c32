"""A section for each command, from the same text as `--help`."""

import inspect
import textwrap
from collections import Counter
from collections.abc import Iterator

import click

# An option that this many commands have is described once.
COMMON_FROM = 8


def commands(group: click.Group) -> str:
    contexts = list(_contexts(click.Context(group, info_name="labrig")))
    counts = Counter(option for context in contexts for option in _options(context))
    common = [option for option, count in counts.items() if count >= COMMON_FROM]
    parts = []
    for context in contexts:
        usage = " ".join([context.command_path, *context.command.collect_usage_pieces(context)])
        description, _, examples = inspect.cleandoc(context.command.help or "").partition("\b\nExamples:\n")
        parts += [f"## {context.command_path}", f"```text\n{usage}\n```", description.strip()]
        if examples:
            parts.append(f"```sh\n{textwrap.dedent(examples)}\n```")
        options = _options(context)
        lines = [_item(option) for option in options if option not in common]
        missing = [f"`{flags}`" for flags, meaning in common if (flags, meaning) not in options]
        if len(missing) < len(common):
            lines.append(f"- The [common options](#common-options){', except ' * bool(missing)}{', '.join(missing)}.")
        if lines:
            parts.append("\n".join(lines))
    parts += ["## Common options", "\n".join(map(_item, common))]
    return "".join(f"\n{part}\n" for part in parts)


def _contexts(parent: click.Context) -> Iterator[click.Context]:
    """Yield a context for each command under `parent`, with a group's commands in place of the group."""
    if not isinstance(parent.command, click.Group):
        yield parent
        return
    for name, command in sorted(parent.command.commands.items()):
        yield from _contexts(click.Context(command, parent, name))


def _options(context: click.Context) -> list[tuple[str, str]]:
    options = [option for option in context.command.params if isinstance(option, click.Option)]
    return [record for option in options if (record := option.get_help_record(context))]


def _item(option: tuple[str, str]) -> str:
    flags, meaning = option
    return f"- `{flags}`: {' '.join(meaning.split())}"
