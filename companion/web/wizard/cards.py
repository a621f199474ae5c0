"""The cards that have been learnt, to check and to correct."""

from base64 import b64encode
from collections.abc import Callable

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from companion.web.context import services
from companion.web.wizard.session import blueprint, go, returns_to
from vision.cards import Album
from vision.cards.album import NUMBERS
from vision.detections import Image
from vision.images import encode_jpeg


@blueprint.get("/cards")
def cards() -> ResponseReturnValue:
    album = services().learner.album
    return render_template("wizard/cards.html", album=album, version=_version(album), NUMBERS=NUMBERS)


@blueprint.post("/cards/renumber")
@returns_to("cards")
def renumber_card() -> ResponseReturnValue:
    old, new = (request.args.get(name, 0, int) for name in ("old", "new"))
    if old not in NUMBERS or new not in NUMBERS:
        abort(400)
    return _change(lambda album: album.with_numbers_swapped(old, new))


@blueprint.post("/cards/remove")
@returns_to("cards")
def forget_cards() -> ResponseReturnValue:
    """Without a `colour_set`, the pictures that play taught."""
    colour_set = request.args.get("colour_set", type=int)
    return _change(lambda album: album.without_set(colour_set))


@blueprint.app_template_global()
def data_url(picture: Image) -> str:
    return "data:image/jpeg;base64," + b64encode(encode_jpeg(picture, 80)).decode()


def _change(alter: Callable[[Album], Album]) -> ResponseReturnValue:
    """Only the album that the page showed, so that a double tap does not act twice."""
    shown = request.form.get("album")
    services().learner.change_album(lambda album: alter(album) if _version(album) == shown else album)
    return go("cards")


def _version(album: Album) -> str:
    return format(hash(tuple((key, card.quad.tobytes()) for key, card in album.cards.items())), "x")
