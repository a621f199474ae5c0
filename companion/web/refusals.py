"""Says in the page's language why a set-up, a move or a record was refused."""

from collections.abc import Sequence

from flask_babel import gettext

from companion.games.errors import N_, GameError
from companion.names import blank_name
from companion.records import RecordError
from companion.web.seats import shown_name

_POCKETS: dict[object, str] = {"red": N_("red"), "black": N_("black"), "green": N_("green")}


def explain(error: GameError, names: Sequence[str] = ()) -> str:
    """A sentence of plain text. `names` are the players', by seat."""
    if isinstance(error, RecordError):
        names = error.names
    values = dict(error.values)
    if "game" in values:
        values["game"] = gettext(values["game"])
    if "pocket" in values:
        values["pocket"] = gettext(_POCKETS[values["pocket"]])
    if isinstance(seat := values.get("seat"), int):
        values["seat"] = shown_name(names[seat] if seat < len(names) else blank_name(seat))
    template: str = gettext(error.template)
    reason: str = gettext("%(reason)s.", reason=(template[0].upper() + template[1:]) % values)
    if isinstance(error, RecordError):
        if error.position:
            reason = gettext("Move %(position)s: %(reason)s", position=error.position, reason=reason)
        if error.source:
            reason = f"{error.source}: {reason}"
    return reason
