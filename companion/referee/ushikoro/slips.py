"""Where the table and the score disagree, and by whose doing."""

from collections.abc import Iterator, Sequence

from companion.games.protocol import Move, Place
from companion.games.ushikoro import UshikoroState
from companion.referee.events import Tally
from companion.referee.habits import Habits
from companion.referee.observations import FIELDS
from companion.referee.stories import Story
from companion.referee.ushikoro.gauges import DIE, Count
from companion.referee.verdicts import Notice

_TRUSTED = 0.65
"""How often a kind of count must have been right for a difference to be the players' more likely than the camera's."""


def slips_of(story: Story, now: Tally) -> list[Notice]:
    """As the table lay at the latest move. One goes as soon as the table, as it is `now`, has been put right."""
    steps, counts, habits = story.line.steps, story.gauges.counts, story.habits
    now = story.legend.tally(now)
    notices = list(_of_the_piles(story, now))
    die = counts.get(DIE)
    # A die that has shown 1 all along is one that these players do not use.
    if die and die.out_by and now.die != die.expected and (die.seen > 1 or die.expected == 2):
        holder = before.state.holder if (before := steps[die.since].before) else None
        notices.append(Notice("die", f"die-{die.since}", die.seen, die.expected, seat=holder))
    fields = {name: count for name in FIELDS if (count := counts.get(("field", name))) and _is_news(count, story)}
    # Unless the other field makes up for it, one too many is a spare, and one too few lies under another.
    if abs(sum(count.out_by for count in fields.values())) != 1 and _is_trusted(habits, "field", None):
        for name, count in fields.items():
            span, before = getattr(now, name), steps[count.since].before
            if before and not (span and span[0] <= count.expected <= span[1]):
                awaiting = before.state.awaiting
                seat = before.state.holder if awaiting is None or awaiting.seat is None else awaiting.seat
                notices.append(Notice("field", f"{name}-{count.since}", count.seen, count.expected, name, seat=seat))
    return notices


def adjustment(notice: Notice, notices: Sequence[Notice], state: UshikoroState) -> tuple[Move | None, list[Notice]]:
    """The move that makes the score agree with the table, if there are pieces for it, and what it settles."""
    surplus = notice.seen - notice.expected
    others = (one for one in notices if one.kind == notice.kind and one.seen - one.expected == -surplus)
    opposite = next(others, None)
    own, other = _place(notice), _place(opposite) if opposite else "supply"
    source, target = (other, own) if surplus > 0 else (own, other)
    count = min(abs(surplus), state.count("cows" if notice.field else "stones", source))
    move = {
        "type": "adjust",
        "what": "cows" if notice.field else "stones",
        "count": count,
        "from": source,
        "to": target,
    }
    return move if count else None, [notice, opposite] if opposite else [notice]


def _of_the_piles(story: Story, now: Tally) -> Iterator[Notice]:
    for seat, lying in enumerate(now.piles):
        count = story.gauges.counts.get(("pile", seat))
        if count and _is_news(count, story) and lying != count.expected and _is_trusted(story.habits, "pile", seat):
            yield Notice("stones", f"stones-{seat}-{count.since}", count.seen, count.expected, seat=seat)


def _is_news(count: Count, story: Story) -> bool:
    """It is brought up at the move where it arose, and the next."""
    return count.out_by != 0 and story.line.length - count.since <= 2


def _is_trusted(habits: Habits, kind: str, seat: int | None) -> bool:
    return habits.chance(f"{kind}.in step", "right", seat) >= _TRUSTED


def _place(notice: Notice) -> Place:
    place = notice.field or notice.seat
    assert place is not None
    return place
