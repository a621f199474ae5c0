import json
import tracemalloc
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from companion import records
from companion.cli.replay import command
from companion.records import RecordError, load_records, outcome, parse_records, replay
from tests.games.playouts import SEEDED

SAMPLE = Path(__file__).parents[1] / "samples" / "records-format-1.jsonl"
RECORD = {
    "format": 1,
    "game": "ushikoro",
    "players": ["あき", "Ben", "Chie"],
    "moves": [{"type": "reveal", "cards": [1, 2, 2]}, {"type": "roll", "standing": 1}],
}
TEXT = json.dumps(RECORD, ensure_ascii=False, indent=1)
ENDING = {
    "finished": False,
    "scores": [2, 0, 0],
    "winners": [],
    "cows": [0, 0, 0],
    "stones": [2, 0, 0],
    "ranch": 3,
    "prairie": 4,
}


def endings(data):
    return [outcome(replay(record)[-1].state) for record in parse_records(data, "game.json")]


def changed(**fields):
    return json.dumps(RECORD | fields)


def test_the_stored_sample_of_format_1_always_opens():
    states = [replay(record)[-1].state for record in load_records(SAMPLE)]
    assert [(state.scores, state.winners) for state in states] == [
        ((13, 6, 16), (2,)),
        ((0, -1, 4), (2,)),
        ((-3, -7, -8, 11), (3,)),
    ]


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace('"standing": 1', '"standing": 1.0, "note": "close"').encode(),
        changed(first=None, options=None, place="café").encode(),
        json.dumps({"record": RECORD, "result": {}}).encode(),
    ],
    ids=range(8),
)
def test_a_record_reads_the_same_however_it_was_saved(data):
    assert endings(data) == [ENDING]


@pytest.mark.parametrize("text", [f"{changed()}\n{changed()}\n", f"[{TEXT},\n{TEXT}]"], ids=["lines", "list"])
def test_a_file_may_hold_several_records(text):
    assert endings(text.encode()) == [ENDING, ENDING]


def test_other_fields_survive_a_round_trip():
    (record,) = parse_records(changed(place="café").encode(), "game.json")
    assert json.loads(record.dumps()) == RECORD | {"first": 0, "options": {}, "place": "café"}


REFUSALS = {
    "holds no record": "",
    "stops before the record ends": TEXT[:-2],
    "JSON stops before": f"[{TEXT}",
    "line 1, column 1": "Aki won",
    "line 1 is a comment": f"// Friday\n{TEXT}",
    "or a code fence": f"```json\n{TEXT}\n```",
    "comma before the closing bracket": TEXT[:-2] + ",\n}",
    "must be a JSON object": "[1]",
    'has no "game"': "{}",
    '"game" is given twice': TEXT.replace('"format": 1', '"game": "ushikoro"'),
    "NaN is not a JSON value": changed(place=float("nan")),
    "Infinity is not a JSON value": TEXT.replace('"format": 1', '"place": 1e999'),
    "is not a JSON value": changed(place="\ud800"),
    "not valid JSON": TEXT.replace('"format": 1', '"format": ' + "9" * 5000),
    "newer Makiba": changed(format=2, moves="anything"),
    '"format" cannot be 0': changed(format=0),
    '"first" is "1"; write numbers': changed(first="1"),
    'move 2: "standing" is "１"; write numbers': TEXT.replace('"standing": 1', '"standing": "１"'),
    'should probably be "options"': changed(option={"exchange": "once"}),
    'unknown option "exchnge"': changed(options={"exchnge": "once"}),
    'unknown game "chess"': changed(game="chess"),
    "2 to 4 players, not 1": changed(players=["Aki"]),
    "1 to 64 characters": changed(players=["A" * 65, "B"]),
    "control character": changed(players=["\x1b[2J", "B"]),
    "move 1: the cards must be revealed first": changed(moves=RECORD["moves"][::-1]),
    "move 2: あき must roll first": changed(moves=RECORD["moves"][:1] * 2),
    "record 2: move 1: a move must be an object": changed() + changed(moves=[7]),
    "at most 1000 moves": changed(moves=RECORD["moves"] * 501),
    "nested at most": changed(place=json.loads("[" * 17 + "]" * 17)),
    "16 levels deep": "[" * 200_000,
    "at most 262144 characters": changed(place="x" * 300_000),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_record_is_refused_in_one_line_naming_the_file_and_the_cause(cause):
    with pytest.raises(RecordError) as refusal:
        endings(REFUSALS[cause].encode())
    (line,) = str(refusal.value).splitlines()
    assert line.startswith("game.json")
    assert cause in line


def test_shift_jis_is_refused_rather_than_guessed():
    with pytest.raises(RecordError, match="save it as UTF-8"):
        endings(TEXT.encode("cp932"))


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_FILE_BYTES", 100)
    (tmp_path / "big.json").write_text(TEXT, encoding="utf-8")
    with pytest.raises(RecordError, match=r"big\.json: a file of records is at most"):
        list(load_records(tmp_path / "big.json"))


def test_a_huge_record_is_refused_before_it_is_unfolded():
    data = b'{"moves": [' + b"[]," * 3_000_000 + b"[]]}"
    tracemalloc.start()
    try:
        with pytest.raises(RecordError, match="characters long"):
            endings(data)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3 * len(data)


def reads_or_refuses(data):
    try:
        for record in parse_records(data, "game.json"):
            replay(record)
            assert list(parse_records(record.dumps().encode(), "again.json")) == [record]
    except RecordError as error:
        (line,) = str(error).encode().splitlines()
        assert line.startswith(b"game.json")
        assert len(line) < 500


FUZZ = settings(SEEDED, max_examples=200)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=6), inner, max_size=3),
    max_leaves=6,
)
SAMPLES = st.sampled_from(SAMPLE.read_bytes().splitlines())


@FUZZ
@given(SAMPLES, st.integers(0, 400), st.integers(0, 5), st.binary(max_size=5))
def test_fuzz_damaged_bytes(sample, at, cut, junk):
    reads_or_refuses(sample[:at] + junk + sample[at + cut :])


@pytest.mark.slow
@FUZZ
@given(SAMPLES, JSON, st.data())
def test_fuzz_any_json_in_any_place(sample, junk, data):
    record = json.loads(sample)
    part = data.draw(st.sampled_from([record, record["options"], data.draw(st.sampled_from(record["moves"]))]))
    part[data.draw(st.sampled_from([*part, "other"]))] = junk
    reads_or_refuses(json.dumps(record).encode())


def test_replay_prints_a_json_line_or_a_summary_for_each_record(tmp_path):
    file = tmp_path / "記録.json"
    file.write_text(TEXT, encoding="utf-8")
    lines = CliRunner().invoke(command, [str(file), str(SAMPLE), "--json"]).stdout.splitlines()
    assert (len(lines), json.loads(lines[0])) == (4, ENDING)
    summary = CliRunner().invoke(command, [str(file), str(SAMPLE)]).stdout
    assert "unfinished in turn 2; next move: reveal" in summary
    assert "Battleroulette, won by Dan" in summary


@pytest.mark.parametrize("name", ["missing.json", "."])
def test_replay_names_a_file_it_cannot_read(tmp_path, name):
    result = CliRunner().invoke(command, [str(tmp_path / name), "--json"])
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"{tmp_path / name}: cannot be read" in line


def test_the_example_in_the_docs_prints_what_they_say():
    page = (Path(__file__).parents[2] / "docs" / "records.md").read_text(encoding="utf-8")
    (ending,) = endings(page.split("```json")[1].split("```")[0].encode())
    assert f"--json\n{json.dumps(ending)}\n" in page
