"""The address, QR code and pairing code, for the terminal."""

import io
import sys

import click
import segno

from companion import network
from companion.store import Store
from companion.store.devices import spaced


def invite(store: Store) -> None:
    """Print how a tablet joins."""
    host, port = store.settings.get(network.ADDRESS_SETTING, [network.EVERY_INTERFACE, network.DEFAULT_PORT])
    code = store.devices.code()
    urls = network.tablet_urls(host, port)
    best = urls[0] if urls else network.local_url(host, port)
    click.echo(f"\n{_qr(f'{best}?code={code}')}")
    if urls:
        click.echo(f"On a tablet on the same Wi-Fi, scan the QR code, or open {best}")
    else:
        click.echo(f"No other device can reach {best}: join a network, and leave out --host.")
    click.echo(f"Pairing code: {spaced(code)}")
    if urls[1:]:
        click.echo(f"If that address does not answer, try {' or '.join(urls[1:])}")


def _qr(text: str) -> str:
    drawn = io.StringIO()
    try:
        "▀▄█".encode(sys.stdout.encoding or "ascii")
        compact = True
    except UnicodeEncodeError:
        compact = False
    segno.make_qr(text).terminal(drawn, border=2, compact=compact)
    return drawn.getvalue()
