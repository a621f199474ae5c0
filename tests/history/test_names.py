"""One player, however the name is typed."""

import pytest

from companion.games.errors import GameError
from companion.names import blank_number, name_key, player_name, salvaged_names, seat_names, split_list

SPELLINGS = [
    ("Aki", "aki", "Ａｋｉ", "A\u200bki", " AKI\ufeff", "\u202aAki\u202c"),
    ("アキ", "ｱｷ", "アキ\u3164"),
    ("ガク", "ｶﾞｸ", "カ\u3099ク"),
    ("山田 太郎", "山田　太郎", "山田  太郎"),
    ("あき",),
    ("Player 3", "プレイヤー3", "ﾌﾟﾚｲﾔｰ３"),
]


def test_spellings_of_one_name_share_a_key_and_other_names_do_not():
    keys = [set(map(name_key, spellings)) for spellings in SPELLINGS]
    assert [len(group) for group in keys] == [1] * len(SPELLINGS)
    assert len(set.union(*keys)) == len(SPELLINGS)


@pytest.mark.parametrize("name", ["\u200b", "\u3164", "\u2800 \u2060", "\u200d\ufe0f", "\u0301"])
def test_an_invisible_name_is_refused(name):
    with pytest.raises(GameError, match="can be seen"):
        player_name(name)


def test_a_name_keeps_what_shapes_it():
    names = ["👩\u200d🌾", "葛\U000e0100城", "Ａｋｉ"]
    assert seat_names([*names, "B\u200ben"]) == [*names, "Ben"]


def test_namesakes_are_refused_for_a_new_game_and_numbered_in_a_played_one():
    with pytest.raises(GameError, match='two players are called "ｱｷ"'):
        seat_names(split_list("ｱｷ､Ben，アキ"))
    played = ["Aki", "aki", "Player 4", "\u200b"]
    assert salvaged_names(played) == ["Aki", "aki (2)", "Player 4", "Player 1"]
    assert [blank_number(name) for name in ("プレイヤー2", "Player 12", "Aki")] == [2, None, None]
