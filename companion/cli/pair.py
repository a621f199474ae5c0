"""`makiba pair`: print what a tablet needs to join."""

from pathlib import Path

import click

from companion import network
from companion.cli import _serving
from companion.store import Store, default_data_dir


@click.command("pair")
@click.option("--renew", is_flag=True, help="Make a new code and sign every device out. The next to join manages.")
@_serving.data_dir_option()
def command(renew: bool, data_dir: Path | None) -> None:
    """Print the address and the code that let a tablet in. Works whether or not Makiba is running."""
    with _serving.one_line_errors(), Store(data_dir or default_data_dir(), exclusive=False) as store:
        if renew:
            store.devices.renew(keep_managers=False)
        host, port = store.settings.get(_serving.ADDRESS_SETTING, [network.EVERY_INTERFACE, network.DEFAULT_PORT])
        _serving.invite(host, port, store.devices.code())
