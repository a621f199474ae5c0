"""Ushikoro's words: the names of its parts, and the rule behind each effect."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from flask_babel import gettext, lazy_gettext

from companion.games.protocol import Event, Option
from companion.web.boards import HouseRule, Text

ROLES = {
    1: lazy_gettext("Cowherd"),
    2: lazy_gettext("Rustler"),
    3: lazy_gettext("Drover"),
    4: lazy_gettext("Shrine Maiden"),
}
ROLE_RULES = {
    1: ("process", "wage"),
    2: ("theft", "release", "reward"),
    3: ("tribute", "drive", "wage"),
    4: ("prayer", "reward"),
}
PLACES = {"ranch": lazy_gettext("Ranch"), "prairie": lazy_gettext("Prairie"), "supply": lazy_gettext("Supply")}
PHASES = {
    "refill": lazy_gettext("Refill"),
    "choose": lazy_gettext("Choose"),
    "act": lazy_gettext("Reveal and act"),
    "set_aside": lazy_gettext("Set aside"),
    "exchange": lazy_gettext("Exchange"),
    "pass_die": lazy_gettext("Pass the die"),
}

RULES: Mapping[str, Text] = {
    "set_up": lazy_gettext("A game starts with two cows on each field, four role cards each, and the die showing 1."),
    "refill": lazy_gettext("Each turn starts with one cow from the supply onto each field."),
    "choose": lazy_gettext("Everyone lays one card face down. The cards are then turned up and act, lowest first."),
    "collision": lazy_gettext("Players who show the same number collide, and rest this turn."),
    "all_collide": lazy_gettext("If everyone collides, the die advances and the next turn starts."),
    "process": lazy_gettext("Process: one Ranch cow goes to the supply, for one stone."),
    "wage": lazy_gettext("Wage: roll the Ranch’s whole herd. Each cow left standing earns a stone."),
    "reward": lazy_gettext("Reward: roll the Prairie’s whole herd. Each cow left standing earns a stone."),
    "theft": lazy_gettext("Theft: if nobody shows the Cowherd, take one stone from a player of your choice."),
    "release": lazy_gettext("Release: two Ranch cows go to the Prairie."),
    "tribute": lazy_gettext("Tribute: if exactly one player shows the Shrine Maiden, give her one stone."),
    "resting_tribute": lazy_gettext("Drovers who collided still pay a lone Shrine Maiden one stone each."),
    "drive": lazy_gettext("Drive: three Prairie cows go to the Ranch."),
    "prayer": lazy_gettext("Prayer: one cow goes from the supply to the Prairie."),
    "set_aside": lazy_gettext("Played cards are set aside, face down."),
    "take_back": lazy_gettext("A player left with one card takes them all back."),
    "exchange": lazy_gettext("Three stones buy one Ranch cow. The stones go back to the supply."),
    "pass_die": lazy_gettext("The die goes to the left neighbour, one pip higher. It counts the six turns."),
    "scoring": lazy_gettext("After turn 6 a cow is worth 3 points and a stone 1. Most points wins."),
}
_CHANGED_RULES: Mapping[tuple[str, Option], Mapping[str, Text]] = {
    ("resting_cowherd_guards", False): {
        "theft": lazy_gettext("Theft: unless there is a lone Cowherd, take one stone from a player of your choice."),
    },
    ("exchange_after_all_collide", True): {
        "all_collide": lazy_gettext("If everyone collides, no role acts, and the turn goes on to the exchange."),
    },
}
RULINGS: Mapping[str, Text] = {
    "as_far_as_possible": lazy_gettext("Every step must be done, as far as the pieces allow."),
    "last_cow": lazy_gettext("With one cow left in the supply, the Ranch gets it."),
    "empty_field": lazy_gettext("An empty field means no roll."),
    "no_more_stones": lazy_gettext("There are only 15 stones: a gain stops when the supply is empty."),
    "victim": lazy_gettext("Anyone else with a stone can be robbed, resting or not. Owned cows are safe."),
    "standing": lazy_gettext("Standing means on its feet and unsupported. Your verdict beats the camera’s."),
    "tie": lazy_gettext("Tied players share the win."),
    "adjust": lazy_gettext("The table is always right, so any count can be corrected to match it."),
}
HOUSE_RULES = {
    "resting_cowherd_guards": HouseRule(
        lazy_gettext("Does a Cowherd who collided still prevent theft?"),
        {True: lazy_gettext("Still guards"), False: lazy_gettext("Does not guard")},
    ),
    "exchange": HouseRule(
        lazy_gettext("How does the exchange go, clockwise from the die?"),
        {
            "repeat": lazy_gettext("Round and round until nobody can"),
            "once": lazy_gettext("One lap only"),
            "optional": lazy_gettext("Round and round, but you may decline"),
        },
    ),
    "exchange_after_all_collide": HouseRule(
        lazy_gettext("Is there an exchange when everyone collides?"),
        {False: lazy_gettext("No exchange"), True: lazy_gettext("Exchange as usual")},
    ),
}


@dataclass(frozen=True)
class Why:
    """One reason a line, and which of the rulebook, our rulings and the house rules they come from."""

    text: str
    source: str


def rules_under(options: Mapping[str, Option]) -> Mapping[str, Text]:
    """The rules as these house rules leave them."""
    rules = dict(RULES)
    for option in options.items():
        rules |= _CHANGED_RULES.get(option, {})
    return rules


def why(rules: Iterable[str], house_rules: Iterable[str], options: Mapping[str, Option]) -> Why:
    in_force = rules_under(options)
    reasons = [
        (str(in_force[rule]), gettext("Rulebook")) if rule in RULES else (str(RULINGS[rule]), gettext("Ruling"))
        for rule in dict.fromkeys(rules)
    ]
    for name in dict.fromkeys(house_rules):
        rule = HOUSE_RULES[name]
        reasons.append((f"{rule.question} → {rule.answers[options[name]]}", gettext("House rule in force")))
    return Why("\n".join(text for text, _ in reasons), " · ".join(dict.fromkeys(source for _, source in reasons)))


def rules_behind(event: Event) -> list[str]:
    """The event's own rule, and any ruling that changed its outcome."""
    values = event.values
    match event.kind:
        case "refill" if values["to_ranch"] and not values["to_prairie"]:
            ruling = "last_cow"
        case "refill" if not values["to_ranch"]:
            ruling = "as_far_as_possible"
        case "roll" if values["gained"] < values["standing"]:
            ruling = "no_more_stones"
        case "process" if values["gained"] < values["count"]:
            ruling = "no_more_stones"
        case "process" | "tribute" | "release" | "drive" | "prayer" if values["count"] < values.get("wanted", 1):
            ruling = "as_far_as_possible"
        case "theft" | "theft_nobody":
            ruling = "victim"
        case _:
            return [event.rule]
    return [event.rule, ruling]
