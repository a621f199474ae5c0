"""The table against the score: the die and the fields, compared at each reveal."""

from dataclasses import dataclass, replace

from companion.games.protocol import Move, Place
from companion.games.ushikoro import UshikoroState
from companion.referee.looks import Survey
from companion.referee.verdicts import Field, Notice

_FIELDS: tuple[Field, ...] = ("ranch", "prairie")
_MOST_SURVEYS = 30


@dataclass(frozen=True)
class Checks:
    surveys: tuple[Survey, ...] = ()
    """Since the last reveal."""
    notices: tuple[Notice, ...] = ()
    mentioned: frozenset[tuple[str, int]] = frozenset()
    """What was out at the last reveal, and by how much. The same difference is not brought up again."""

    def see(self, survey: Survey) -> "Checks":
        notices = tuple(n for n in self.notices if not (n.kind == "die" and survey.die == n.expected))
        return replace(self, surveys=(*self.surveys, survey)[-_MOST_SURVEYS:], notices=notices)

    def revealed(self, state: UshikoroState, shown_at: float | None) -> "Checks":
        """`state` is the one before the reveal.

        Where the cards were tapped in, nobody knows when they were shown, and cows may have been moved since.
        The table is then given the benefit of the doubt: any survey of this turn that agrees will do.
        """
        surveys = self.surveys if shown_at is None else [s for s in self.surveys if s.time == shown_at][-1:]
        notices, differences = [], set()
        for name in ("die", *_FIELDS):
            expected = state.turn if name == "die" else getattr(state, name)
            counts = [count for survey in reversed(surveys) if (count := getattr(survey, name)) is not None]
            if not counts:
                differences |= {known for known in self.mentioned if known[0] == name}
                continue
            nearest = min((abs(count - expected), count) for count in counts)[1]
            seen = counts[0] if name == "die" and nearest != expected else nearest
            if seen != expected:
                # A die that is never turned is one fault, not a new one each turn.
                marks = {(name, seen - expected), *([("die stuck", seen)] if name == "die" else [])}
                differences |= marks
                if not marks & self.mentioned:
                    field = next((field for field in _FIELDS if field == name), None)
                    notices.append(Notice("field" if field else "die", f"{name}-{state.turn}", seen, expected, field))
        return Checks((), tuple(notices), frozenset(differences))

    def without(self, notice_id: str) -> "Checks":
        return replace(self, notices=tuple(notice for notice in self.notices if notice.id != notice_id))

    def adjustment(self, notice: Notice, state: UshikoroState) -> tuple[Move | None, "Checks"]:
        """The move that makes the score agree with the table, as far as there are cows to move."""
        assert notice.field is not None
        surplus = notice.seen - notice.expected
        checks = self.without(notice.id)
        other: Place = "supply"
        for opposite in self.notices:
            if opposite.field and opposite.seen - opposite.expected == -surplus:
                other, checks = opposite.field, checks.without(opposite.id)
        source, target = (other, notice.field) if surplus > 0 else (notice.field, other)
        count = min(abs(surplus), state.count("cows", source))
        move = {"type": "adjust", "what": "cows", "count": count, "from": source, "to": target}
        mentioned = frozenset(known for known in self.mentioned if known[0] not in (source, target))
        return move if count else None, replace(checks, mentioned=mentioned)
