from pathlib import Path

import click


@click.command("init")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Create a site in FOLDER.

    A site is the folder with your inventory and settings. In an Ansible repository, this command adds labrig's files
    beside yours and adds no host. None of your files is overwritten. Run the command again after you upgrade labrig or
    add a task, to update labrig.schema.json, from which editors complete the settings.

    \b
    Examples:
      labrig init ~/lab
      labrig init .
    """
    from labrig.inputs.inventory.sources import SITE_FILE
    from labrig.site.scaffold import write_site

    files = write_site(folder)
    for name, written in files.items():
        click.echo(f"Wrote {folder / name}" if written else f"Skipped {folder / name}, since the folder has its own")
    if SITE_FILE in files:
        click.echo(
            "\nThe folder holds files for Ansible, so labrig adds no host and reads only the variables named labrig_*."
            f"\nPut the settings for all hosts in {folder / SITE_FILE}."
            "\nRun `labrig deploy --list-hosts` to see which hosts a deploy would reach. --limit chooses fewer."
        )
    elif files["inventory/hosts.yml"]:
        click.echo(
            f"\nNext, list your hosts in {folder / 'inventory/hosts.yml'}, and run `labrig plan` in the site's folder."
            "\nThe inventory starts with localhost. Remove that host unless labrig should set up this machine too."
        )
