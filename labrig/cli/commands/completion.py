import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    The script makes the Tab key complete labrig's commands and options. To load the script in every shell, put your
    shell's line below in its startup file, after the line that puts labrig on PATH.

    \b
    Examples:
      eval "$(labrig completion bash)"
      eval "$(labrig completion zsh)"
      labrig completion fish | source
      labrig completion powershell | Out-String | Invoke-Expression
    """
    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(context.find_root().command, {}, "labrig", "_LABRIG_COMPLETE").source())
