"""Both roulettes played in Chromium, as a table would."""

import random

import pytest
from playwright.sync_api import expect

from companion.match import Seat
from tests.games.playouts import play_out
from tests.support.browser import PHONE, TABLET, TABLET_UPRIGHT
from tests.support.screens import serious_violations, skip_guard, small_targets, unreachable_by_keyboard

NAMES = ["Aki", "Ben", "長谷川さんちのおばあちゃんですよ", "<b>Dan", "Emi", "Fumi", "Gen", "Hana"]

# Stands in for a device's voice, and notes what is said and when each sound is set to start.
LISTENER = """(() => {
    window.heard = { lines: [], tones: [], noise: [] };
    speechSynthesis.speak = (utterance) => utterance.text && heard.lines.push(utterance.text);
    const stop = AudioScheduledSourceNode.prototype.stop;
    AudioScheduledSourceNode.prototype.stop = function (when) {
        (this.buffer ? heard.noise : heard.tones).push(when - this.context.currentTime);
        return stop.call(this, when);
    };
})()"""


class Player:
    """Enters a record's moves through the page."""

    def __init__(self, page, server):
        self.page, self.table = page, server.table

    def set_up(self, record):
        self.page.goto(f"/new/{record.game}")
        self.page.check(f"[name=players][value='{len(record.players)}']")
        for seat in range(len(record.players)):
            self.page.fill(f"[name=name-{seat}]", NAMES[seat])
        self.page.check(f"[name=first][value='{record.first}']")
        self.page.locator("summary").click()
        for option, value in record.options.items():
            self.page.check(f"[name=option-{option}][value={value}]")
        self.page.select_option("[name=animal-0]", "lion")
        self.page.click("#start")
        self.page.wait_for_selector("body[data-connected]")

    def change(self, action):
        revision = self.table.snapshot().revision
        skip_guard(self.page)
        action()
        self.page.wait_for_selector(f"#board[data-revision='{revision + 1}']")

    def tap(self, selector):
        self.change(lambda: self.page.click(selector))

    def move_on(self):
        """Past the screens between two moves."""
        while (stage := self.page.get_attribute("#roulette", "data-stage")) in ("prepare", "payout", "scheme"):
            skip_guard(self.page)
            self.page.click("#skip-scheme" if stage == "scheme" else "#next")
            self.page.wait_for_selector(f"#roulette:not([data-stage={stage}])")

    def play(self, move):
        self.move_on()
        match move["type"]:
            case "bet" | "move":
                self.change(lambda: self.place(move))
                assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
                if "shown" in move:
                    self.tap(f"#shown-{move['shown']}")
            case "face_up":
                self.tap(f"#shown-{move['card']}")
            case "pass":
                self.tap("#pass")
            case "result":
                self.tap(f"#hit-{move['pocket']}")
            case "unmask":
                self.change(lambda: self.unmask(move["shills"]))

    def place(self, move):
        chip, state = self.page.locator(f"#pick-{move['chip']}"), self.table.snapshot().state
        if move["chip"] % 3 == 0:
            chip.drag_to(self.page.locator(f"#bet-{move['pocket']}"))
        else:
            if len(state.awaiting.choices) > 1:
                chip.click()
            self.page.click(f"#bet-{move['pocket']}")
        if "by" in move and len(state.free_bettors) > 1:
            self.page.click(f"[data-bettor='{move['by']}']")

    def unmask(self, shills):
        for seat in range(len(self.table.snapshot().seats)):
            self.page.wait_for_selector(f"#is-guest-{seat}")
            skip_guard(self.page)
            self.page.click(f"#is-{'shill' if seat in shills else 'guest'}-{seat}")


def as_entered(move, options):
    """The page asks who placed a chip only when that matters, and names the Shills in seat order."""
    if move["type"] == "unmask":
        return {**move, "shills": sorted(move["shills"])}
    return {key: value for key, value in move.items() if key != "by" or options.get("miss_penalty") == "bettor"}


@pytest.mark.parametrize(
    ("name", "players", "options", "size", "locale"),
    [
        ("shuffleroulette", 3, {"miss_penalty": "bettor"}, PHONE, "ja-JP"),
        ("shuffleroulette", 8, {}, TABLET, "en-US"),
        ("battleroulette", 3, {"moved_chip": "keeps_rank", "bet_order": "table"}, TABLET, "en-US"),
        ("battleroulette", 4, {"bonus_ties": "dense"}, TABLET_UPRIGHT, "ja-JP"),
    ],
    ids=["shuffle-3", "shuffle-8", "battle-3", "battle-4"],
)
def test_a_whole_game_with_an_undo_and_a_reload(tablets, server, name, players, options, size, locale):
    record, steps = play_out(name, players, 1, options, random.Random(1))
    moves, end = [as_entered(move, options) for move in record.moves], steps[-1].state
    page = tablets.open(size=size, locale=locale)
    player = Player(page, server)
    player.set_up(record)
    first_result = [move["type"] for move in moves].index("result")
    for number, move in enumerate(moves):
        player.play(move)
        if number == first_result:
            player.tap("#undo")
            expect(page.locator(".lane .chip")).to_have_count(len(steps[number].state.layout.bets))
            page.reload()
            player.play(move)
        if size is not PHONE and number in (first_result - 1, first_result):
            assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    player.move_on()

    expect(page.locator("#winners h2 .player")).to_have_text([NAMES[seat] for seat in end.winners])
    expect(page.locator("#sheet .score")).to_have_text([str(score).replace("-", "−") for score in end.scores])
    snapshot = server.table.snapshot()
    assert (list(snapshot.record.moves), snapshot.seats[0].animals[0]) == (moves, "lion")
    player.tap("#rematch")
    assert server.table.snapshot().steps == ()


def start(server, name, moves=(), players=3, **options):
    server.table.start(name, [Seat(player) for player in NAMES[:players]], 0, options, {"teach": True})
    for move in moves:
        server.table.submit(move, server.table.snapshot().revision)


def listening(tablets):
    """A page whose clock the test winds on."""
    page = tablets.open()
    page.add_init_script(LISTENER)
    page.clock.install()
    page.goto("/play")
    page.wait_for_selector("body[data-connected]")
    return page


def test_the_narrator_needs_a_sound_check_and_then_no_tap(tablets, server):
    start(server, "shuffleroulette")
    page = listening(tablets)
    page.click("#next")
    expect(page.locator("#narrate")).to_be_disabled()
    page.click("#sound-check")
    page.evaluate("heard = { lines: [], tones: [], noise: [] }")
    page.click("#narrate")
    # The masking and the wake-up chime are laid out at once, and need no voice.
    (masked_until,), tones = page.evaluate("[heard.noise, heard.tones]")
    assert 35 < masked_until < max(tones) < masked_until + 5
    page.clock.run_for(60_000)
    page.wait_for_selector("#roulette[data-stage=table]")
    lines = [line for line in page.evaluate("heard.lines") if "your eyes" in line]
    assert [line.split(",")[0] for line in lines] == ["Everyone", "Dealer", "Shills", "Shills", "Dealer", "Everyone"]
    assert lines[-1] == "Everyone, open your eyes."


def test_stopping_the_narrator_ends_its_script(tablets, server):
    start(server, "shuffleroulette")
    page = listening(tablets)
    for button in ("#next", "#sound-check", "#narrate", "#night button"):
        page.click(button)
    expect(page.locator("#night")).to_be_hidden()
    page.clock.run_for(60_000)
    assert "Everyone, open your eyes." not in page.evaluate("heard.lines")
    expect(page.locator("#narrate")).to_be_enabled()


def test_the_talk_timer_outlasts_a_bet_and_a_reload_and_rings(tablets, server):
    start(server, "shuffleroulette", [{"type": "bet", "chip": 0, "pocket": "red"}])
    page = listening(tablets)
    page.click("#open-timer")
    page.get_by_role("button", name="10 minutes").click()
    Player(page, server).play({"type": "bet", "chip": 1, "pocket": "red"})
    page.reload()
    expect(page.locator("#time-left")).to_contain_text("9:")
    page.clock.fast_forward("11:00")
    expect(page.locator("#prompt #time-up")).to_be_visible()
    expect(page.locator("#toasts")).to_be_empty()
    expect(page.locator("#time-left")).to_have_text("0:00")


def test_bets_are_placed_and_put_in_order_by_keyboard_and_the_payout_is_spoken(tablets, server):
    start(server, "shuffleroulette", [{"type": "bet", "chip": 0, "pocket": "red"}])
    page = listening(tablets)
    player = Player(page, server)
    page.press("#pick-1", "Enter")
    player.change(lambda: page.press("#bet-red", "Enter"))
    player.change(lambda: page.press("#bet-green", "Space"))
    page.press("#open-fix", "Enter")
    player.change(lambda: page.press("#fix-bet-1 .earlier", "Enter"))
    page.keyboard.press("Escape")
    expect(page.locator("#pocket-red .slot")).to_have_text(["Ben +3", "Aki +2", "+1"], use_inner_text=True)
    page.wait_for_selector("#voice[aria-pressed=true]")
    player.change(lambda: page.press("#hit-red", "Enter"))
    assert "Ben’s Cat : number 1 on Red +3" in page.evaluate("heard.lines")
    page.locator("#payouts .why").last.press("Enter")
    expect(page.locator("#why")).to_contain_text("Who loses a point for a miss? → The animal on the chip")


def test_a_chip_is_dragged_by_finger_and_a_double_tap_passes_once(tablets, server):
    lap_1 = [{"type": "bet", "chip": chip, "pocket": "red"} for chip in (0, 2, 4, 5, 3)]
    start(server, "battleroulette", lap_1)
    page = tablets.open("/play", has_touch=True)
    page.locator("#pick-1").tap(trial=True)
    touch = page.context.new_cdp_session(page)
    for kind, selector in (("touchStart", "#pick-1"), ("touchMove", "#bet-green"), ("touchMove", "#pocket-black")):
        box = page.locator(selector).bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#pocket-black [data-chip='1']")).to_be_visible()

    player = Player(page, server)
    player.change(lambda: page.dblclick("#pass", delay=100))
    player.tap("#shown-red")
    assert [move["type"] for move in server.table.snapshot().record.moves[6:]] == ["pass"]


def test_shuffleroulette_remembers_its_answers_by_player_count(page):
    page.goto("/new/shuffleroulette")
    page.check("[name=players][value='5']")
    expect(page.locator("#counts-suggested")).to_contain_text("unofficial")
    page.fill("[name=red]", "６")
    page.check("[name=option-miss_penalty][value=bettor]")
    page.click("#start")
    page.wait_for_selector("#roulette")

    page.goto("/new/shuffleroulette")
    page.check("[name=players][value='4']")
    expect(page.locator("[name=red]")).to_have_value("4")
    page.check("[name=option-miss_penalty][value=owner]")
    page.check("[name=players][value='5']")
    expect(page.locator("[name=red]")).to_have_value("6")
    expect(page.locator("[name=option-miss_penalty][value=bettor]")).to_be_checked()
    expect(page.locator("#counts-remembered")).to_be_visible()


@pytest.mark.parametrize(("name", "players", "theme"), [("shuffleroulette", 8, "light"), ("battleroulette", 4, "dark")])
def test_every_screen_is_accessible(tablets, server, name, players, theme):
    options = {"miss_penalty": "bettor"} if name == "shuffleroulette" else {}
    record, steps = play_out(name, players, 0, options, random.Random(1))
    page = tablets.open(color_scheme=theme)
    player = Player(page, server)

    def check(*taps):
        for selector in taps:
            page.click(selector)
        assert serious_violations(page) + small_targets(page) + unreachable_by_keyboard(page) == []

    def go_to(count):
        while len((now := server.table.snapshot()).steps) < count:
            server.table.submit(record.moves[len(now.steps)], now.revision)
        page.wait_for_selector(f"#board[data-revision='{now.revision}']")

    for path in (f"/new/{name}", f"/rules/{name}"):
        page.goto(path)
        check()
    start(server, name, players=players, **options)
    page.goto("/play")
    check()
    results = [number for number, move in enumerate(record.moves) if move["type"] == "result"]
    if name == "shuffleroulette":
        page.click("#next")
        check("#sound-check")
        check("#narrate")
    go_to(results[0] - 2)
    check(*["#odds"] * (name == "battleroulette"))
    check("#open-fix")
    page.keyboard.press("Escape")
    go_to(results[-1] + 1)
    check()
    player.move_on()
    check()
    go_to(len(steps) - 1)
    check(*["#open-review"] * (name == "battleroulette"))
