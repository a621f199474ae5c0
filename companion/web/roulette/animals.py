"""The animals that players pick, and the chips that carry them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from flask_babel import gettext, lazy_gettext

from companion.match import Seat
from companion.web.boards import FormError, NewGame
from companion.web.context import services

ANIMALS = {
    "dog": lazy_gettext("Dog"),
    "cat": lazy_gettext("Cat"),
    "rabbit": lazy_gettext("Rabbit"),
    "bear": lazy_gettext("Bear"),
    "fox": lazy_gettext("Fox"),
    "panda": lazy_gettext("Panda"),
    "pig": lazy_gettext("Pig"),
    "frog": lazy_gettext("Frog"),
    "monkey": lazy_gettext("Monkey"),
    "mouse": lazy_gettext("Mouse"),
    "lion": lazy_gettext("Lion"),
    "bird": lazy_gettext("Bird"),
}


@dataclass(frozen=True)
class Chip:
    number: int
    owner: Seat
    animal: str

    @property
    def animal_name(self) -> str:
        return str(ANIMALS[self.animal])

    @property
    def label(self) -> str:
        text: str = gettext("%(name)s’s %(animal)s", name=self.owner.name, animal=self.animal_name)
        return text


def chips_for(seats: Sequence[Seat], each: int) -> tuple[Chip, ...]:
    """By chip number."""
    animals = _animals_by_chip(seats, each)
    return tuple(Chip(number, seats[number // each], animals[number]) for number in range(each * len(seats)))


def animal_choices(each: int) -> dict[str, object]:
    """For the set-up form, which opens with the last game's animals."""
    last = services().table.snapshot()
    return {"ANIMALS": ANIMALS, "each": each, "suggested_animals": _animals_by_chip(last.seats if last else (), each)}


def read_animals(form: Mapping[str, str], game: NewGame, each: int) -> NewGame:
    animals = [form.get(f"animal-{chip}", "") for chip in range(each * len(game.seats))]
    if len(ANIMALS.keys() & animals) < len(animals):
        raise FormError(gettext("Choose a different animal for each chip."))
    seats = (replace(seat, animals=tuple(animals[n * each : (n + 1) * each])) for n, seat in enumerate(game.seats))
    return replace(game, seats=tuple(seats))


def _animals_by_chip(seats: Sequence[Seat], each: int) -> list[str]:
    """Every animal, the seats' own in their places. An imported game may have none, or ones we cannot draw."""
    spare = list(ANIMALS)
    chosen = {}
    for number, seat in enumerate(seats):
        for chip, animal in enumerate(seat.animals[:each], number * each):
            if animal in spare and chip < len(ANIMALS):
                chosen[chip] = spare.pop(spare.index(animal))
    return [chosen.get(chip) or spare.pop(0) for chip in range(len(ANIMALS))]
