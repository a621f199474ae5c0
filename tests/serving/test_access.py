"""Only the host machine and paired devices get in, and only some of them manage."""

import re
import socket

import pytest

from companion.store import Store
from companion.store.devices import MAX_DEVICES, Devices
from companion.web.attempts import IN_ALL, PER_ADDRESS, WINDOW_SECONDS, Attempts, TooManyAttempts
from tests.support.evening import REVEAL, start

PAGE = {"Accept": "text/html"}
MANAGING = [
    ("/settings/code", {}),
    ("/settings/devices/2", {"action": "allow"}),
    ("/settings/keeping", {"photo_cap": 0}),
    ("/settings/forget-guests", {}),
    ("/history/delete", {}),
    ("/history/games/1/delete", {}),
    ("/history/import", {}),
    ("/history/players/regular", {"name": "Aki", "regular": "on"}),
    ("/history/players/forget", {"name": "Aki"}),
]
FOR_PLAY = """
    / /pair /static/* /new/* /play /events /erasures /under-way /rematch /voice /counts /rules/* /settings/
    /api/game /api/games /api/moves /api/rewrite /api/undo /api/redo /api/close
    /roulette/scene /roulette/timer /roulette/fix /recordings/ /recordings/stop
    /camera/preview.jpg /camera/questions/*.jpg /camera/notices/*.jpg
    /camera/flip /camera/answer /camera/again /camera/settle /camera/notice /camera/picture
    /wizard/ /wizard/profiles /wizard/phone/*
    /history/ /history/games/* /history/games/*/resume /history/photos/*.jpg /history/players/ /history/players/one
    /history/games.json /history/games.csv /history/games/*.json /history/ranking/* /history/insights /history/turns.csv
    /timeline/* /timeline/*/* /timeline/*/mend /timeline/*/undo /camera/labels /camera/counts
"""


def gets_in(device):
    return device.get("/history/").status_code == 200


def manages(device):
    return device.post("/settings/keeping", data={"photo_cap": 200}).status_code == 303


def wrong_code(running):
    return f"{(int(running.store.devices.code()) + 1) % 10**8:08d}"


def test_the_host_machine_needs_no_code(client):
    assert gets_in(client)
    assert manages(client)


def test_every_route_is_closed_to_a_device_that_has_not_paired(app, running, new_device):
    start(running.table)
    stranger = new_device(paired=False)
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("static", "access.pair"):
            for method in rule.methods:
                assert stranger.open(re.sub("<.*?>", "1", rule.rule), method=method).status_code == 401, rule

    page = stranger.get("/play", headers=PAGE, follow_redirects=True)
    assert page.request.path == "/pair"
    assert "Aki" not in page.text
    assert running.store.devices.code()[:4] not in page.text


def requests_to(app, *methods):
    """Each route, with a method that it takes and a path that matches it."""
    values = {"game": "ushikoro", "_step": "die", "_subject": "aim"}
    for rule in app.url_map.iter_rules():
        path = rule.build({name: values.get(name, 1) for name in rule.arguments})[1]
        yield from ((rule, method, path) for method in methods if method in rule.methods)


def test_a_device_that_only_plays_reaches_these_routes_and_no_other(app, new_device):
    new_device()
    guest, reached = new_device(), set()
    for rule, method, path in requests_to(app, "GET", "POST"):
        with guest.open(path, method=method) as answer:
            if answer.status_code != 403 or "may not change that" not in answer.json["message"]:
                reached.add(re.sub("<.*?>", "*", rule.rule))
    assert reached == set(FOR_PLAY.split())


def test_json_nested_too_deeply_is_refused_by_every_route(app, client):
    for _, _, path in requests_to(app, "POST"):
        answer = client.post(path, data="[" * 30_000, content_type="application/json")
        assert answer.status_code == 400 if path in ("/voice", "/api/moves") else answer.status_code < 500, path


@pytest.mark.parametrize("paired", [True, False])
def test_no_form_is_answered_with_a_page_that_cannot_be_gone_back_to(app, new_device, paired):
    device = new_device(paired=paired)
    for _, _, path in requests_to(app, "POST"):
        answer = device.post(path, data={"players": "9"}, headers=PAGE)
        assert answer.status_code == 303 or answer.is_json, path
    refused = device.post("/new/ushikoro" if paired else "/pair", data={"name-0": "Aki"}, headers=PAGE).location
    assert ("2 to 4 players" if paired else "not the code") in device.get(refused).text
    assert device.get(refused).location == refused.partition("?")[0]


def test_the_qr_code_pairs_and_leaves_the_address_bar(running, new_device):
    tablet = new_device(paired=False)
    answer = tablet.get(f"/history/?before=3&code={running.store.devices.code()}")
    assert answer.location == "/history/?before=3"
    assert {"HttpOnly", "SameSite=Lax"} <= set(answer.headers["Set-Cookie"].split("; "))
    assert gets_in(tablet)


def test_the_code_can_be_typed_in_full_width_digits(running, new_device):
    tablet = new_device(paired=False)
    wide = "".join(chr(ord(digit) + 0xFEE0) for digit in running.store.devices.code())
    assert tablet.post("/pair", data={"code": wrong_code(running)}).status_code == 403
    assert not gets_in(tablet)
    tablet.post("/pair", data={"code": f"{wide[:4]}ー{wide[4:]}"})
    assert gets_in(tablet)


def test_after_a_few_wrong_codes_even_the_right_one_must_wait(running, new_device):
    clumsy = new_device(paired=False)
    for _ in range(PER_ADDRESS):
        assert clumsy.get(f"/?code={wrong_code(running)}").status_code == 403
    assert clumsy.post("/pair", data={"code": running.store.devices.code()}).status_code == 429
    assert gets_in(new_device(address="192.0.2.11"))


def test_wrong_codes_are_limited_for_the_whole_room_and_forgiven_in_time():
    now = [0.0]
    attempts = Attempts(lambda: now[0])
    for number in range(IN_ALL):
        assert not attempts.judge(f"device {number}", False)
    with pytest.raises(TooManyAttempts):
        attempts.judge("another", True)
    now[0] += WINDOW_SECONDS
    assert attempts.judge("another", True)


def test_the_first_device_manages_and_can_let_another(running, new_device):
    start(running.table)
    first, second = new_device(), new_device()
    assert second.post("/api/moves", json={"move": REVEAL, "revision": 1}).status_code == 200
    for path, form in MANAGING:
        assert second.post(path, data=form).status_code == 403, path
    assert "Delete everything" not in second.get("/settings/").text

    first.post("/settings/devices/2", data={"action": "allow"})
    assert manages(second)
    second.post("/settings/devices/1", data={"action": "restrict"})
    assert not manages(first)
    second.post("/settings/devices/1", data={"action": "remove"})
    assert not gets_in(first)


def test_signing_the_manager_out_does_not_crown_the_next_guest(client, new_device):
    new_device()
    client.post("/settings/devices/1", data={"action": "remove"})
    assert not manages(new_device())


def test_renewing_the_code_signs_guests_out(running, new_device):
    owner, guest, old_code = new_device(), new_device(), running.store.devices.code()
    owner.post("/settings/code")
    assert gets_in(owner)
    assert not gets_in(guest)
    assert guest.get(f"/?code={old_code}").status_code == 403


def test_the_code_and_devices_outlast_a_restart_and_tokens_are_not_stored(tmp_path):
    with Store(tmp_path) as store:
        code, token = store.devices.code(), store.devices.add("iPad")
    with Store(tmp_path) as store:
        assert (store.devices.code(), store.devices.find(token).label) == (code, "iPad")
        assert token.encode() not in store.database.path.read_bytes()


def test_the_oldest_guests_make_room_for_new_ones(running):
    devices: Devices = running.store.devices
    with running.store.database.transaction():
        tokens = [devices.add("") for _ in range(MAX_DEVICES + 1)]
    assert [bool(devices.find(token)) for token in tokens[:3]] == [True, False, True]


@pytest.mark.parametrize("header", ["Forwarded", "X-Forwarded-For", "X-Real-IP"])
def test_a_proxy_on_the_host_machine_is_not_the_host(client, header):
    assert client.get("/history/", headers={header: "192.0.2.7"}).status_code == 401


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("192.168.1.20:8642", 200),
        ("[::1]:8642", 200),
        (f"{socket.gethostname().partition('.')[0]}.local:8642", 200),
        ("elsewhere.example", 421),
        ("localhost.elsewhere.example:8642", 421),
        ("127.0.0.1.elsewhere.example", 421),
    ],
    ids=["address", "IPv6", "own name", "other name", "like localhost", "like an address"],
)
def test_only_our_own_names_are_answered(client, host, status):
    assert client.get("/history/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 200),
        ({"Referer": "http://localhost/play"}, 200),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "http://localhost.elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Referer": "http://elsewhere.example/localhost/"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_only_our_own_pages_may_post(client, running, headers, status):
    tap = {"move": REVEAL, "revision": start(running.table).revision}
    assert client.post("/api/moves", json=tap, headers=headers).status_code == status
    assert len(running.table.snapshot().steps) == (status == 200)


def test_pages_carry_a_strict_policy_and_are_not_cached(client):
    headers = client.get("/").headers
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"
    with client.get("/static/js/shell.js") as script:
        assert (script.mimetype, script.headers["Cache-Control"]) == ("text/javascript", "no-cache")
