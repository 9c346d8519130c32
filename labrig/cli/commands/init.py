from pathlib import Path

import click


@click.command("init")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write a new site in FOLDER. No file is overwritten."""
    from labrig.inputs.inventory.sources import SITE_FILE
    from labrig.site.scaffold import write_site

    files = write_site(folder)
    for name, written in files.items():
        click.echo(f"wrote {folder / name}" if written else f"left out {folder / name}: the folder has its own")
    if SITE_FILE in files:
        click.echo(
            "\nThe folder holds files for Ansible, so labrig adds no host and reads only the variables named labrig_*."
            f"\nSettings for all hosts go in {folder / SITE_FILE}. `labrig inventory` lists the hosts that a deploy "
            "would reach; choose among them with --limit."
        )
        return
    click.echo(f"\nList your hosts in {folder / 'inventory'}, then run `labrig deploy` in {folder}.")
    if files["inventory/hosts.yml"]:
        click.echo("The inventory starts with localhost. Take that out unless this machine is to get the stack too.")
