"""Speech and sound, heard through a stand-in for the browser's voices."""

from playwright.sync_api import expect

from tests.support.ushikoro import caught_up, enter, play, start

LISTEN = """
window.heard = [];
window.moos = 0;
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [
  { name: "remote", lang: "ja-JP", localService: false },
  { name: "english", lang: "en-US", localService: true },
  { name: "android", lang: "ja_JP", localService: true },
];
speechSynthesis.speak = (utterance) => utterance.text && heard.push(window.last = utterance);
speechSynthesis.cancel = () => heard.splice(0);
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) { moos += this.type === "sawtooth"; start.call(this, when); };
"""


def listening(tablets, path="/play", **device):
    page = tablets.open(**device)
    page.add_init_script(LISTEN)
    page.goto(path)
    return page


def heard(page):
    """What is queued to be said: a cancel empties it."""
    return page.evaluate("heard.map((utterance) => utterance.text)")


def test_one_device_speaks_moos_and_stops_on_undo(tablets, server):
    tablet = listening(tablets, "/new/ushikoro")
    tablet.fill("[name=name-0]", "<b>Aki")
    tablet.click("#start")
    expect(tablet.locator("#voice")).to_have_attribute("aria-pressed", "true")
    assert heard(tablet)[-1] == "Choose a card, then all reveal together!"
    phone = listening(tablets)

    enter(phone, [1, 4, 3])
    enter(phone, 2)
    caught_up(tablet, server.table)
    assert heard(tablet)[0].split() == "2 standing! b Aki takes 2 stones. Return the herd to the Ranch.".split()  # noqa: SIM905
    assert heard(tablet)[-1] == "Player 3, roll all 5 cows from the Ranch!"
    assert (tablet.evaluate("moos"), phone.evaluate("moos"), heard(phone)) == (2, 0, [])

    server.table.undo(server.table.snapshot().revision)
    caught_up(tablet, server.table)
    assert [line.split()[0] for line in heard(tablet)] == ["Undone.", "b"]

    phone.click("#voice")
    expect(tablet.locator("#voice")).to_have_attribute("aria-pressed", "false")
    play(server.table, 0)
    for page in (tablet, phone):
        caught_up(page, server.table)
    assert heard(tablet) == []
    assert heard(phone)[0].startswith("None standing!")


def test_japanese_uses_a_voice_on_the_device_and_mute_is_remembered(tablets, server):
    start(server.table)
    page = listening(tablets, locale="ja-JP")
    page.click("#card-0-1")
    expect(page.locator("#voice")).to_have_attribute("aria-pressed", "true")
    play(server.table, [1, 4, 3])
    caught_up(page, server.table)
    assert heard(page)[-1] == "Aki 牧場のウシを2頭ロール！"
    assert page.evaluate("[last.voice.name, last.lang]") == ["android", "ja-JP"]

    page.click("#voice")
    page.reload()
    enter(page, 1)
    expect(page.locator("#voice")).to_have_attribute("aria-pressed", "false")
    assert (heard(page), page.evaluate("moos")) == ([], 0)
