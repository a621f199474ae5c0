"""Someone at a filmed table, going through the wizard on a page."""

import json
import re
from math import dist

from playwright.sync_api import expect

from tests.support.waiting import wait_until


class Parent:
    """`at_each_step(name)` is called whenever a step is ready to be left, to check or photograph it."""

    def __init__(self, page, film, camera, at_each_step=lambda _name: None):
        self.page, self.film, self.camera, self.table = page, film, camera, film.table
        self._at_each_step = at_each_step
        self._size = film.still().shape[1::-1]

    @property
    def step(self):
        return self.page.url.rpartition("/wizard/")[2]

    def arrive(self, *steps):
        expect(self.page).to_have_url(re.compile(f"/wizard/({'|'.join(steps)})$"))
        self.page.wait_for_load_state()

    def show(self):
        self.camera.show(self.film.still())

    def press(self, selector="#next"):
        """By keyboard, which shows that it can be."""
        expect(self.page.locator(selector)).to_be_enabled()
        self._at_each_step(self.step or "camera")
        with self.page.expect_navigation():
            self.page.press(selector, "Enter")

    def aim(self):
        self.arrive("aim")
        self.table.put_cows("roll", standing=2, fallen=2)
        self.show()
        expect(self.page.locator("#step[data-outcome=good]")).to_be_attached()
        self.press()

    def mark_areas(self):
        self.table.put_cows("roll")
        self.show()
        self.arrive("areas")
        expect(self.page.locator("#step[data-state=still][data-outcome='']")).to_be_attached()
        expect(self.page.locator(".handle")).to_have_count(12)
        self.drag_corners(self.film.zones())
        self.press()

    def drag_corners(self, zones):
        for name, corners in zones.items():
            for number, corner in enumerate(corners):
                box = self.page.locator(f".handle[data-zone={name}]").nth(number).bounding_box()
                self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
                self.page.mouse.down()
                self.page.mouse.move(*self.on_screen(corner))
                self.page.mouse.up()

    def on_screen(self, pixel):
        stage, (width, height) = self.page.locator(".stage").bounding_box(), self._size
        return stage["x"] + pixel[0] / width * stage["width"], stage["y"] + pixel[1] / height * stage["height"]

    def place_cows(self, count=12):
        """In the pose that the page asks for. Returns when they are ringed."""
        self.table.put_cows("roll", **{self.step: count})
        self.show()
        wait_until(lambda: self._are_marked(self.rings()), "the cows to be ringed")

    def rings(self):
        width, height = self._size
        return [(x * width, y * height) for x, y in json.loads(self.page.input_value("[name=centres]") or "[]")]

    def teach_cows(self):
        """For as long as it asks."""
        self.arrive("standing", "fallen", "die")
        while self.step != "die":
            self.place_cows()
            self.press()
            self.arrive("standing", "fallen", "die")

    def show_die(self):
        self.table.put_cows("roll")
        self.table.set_die(5, "roll")
        self.show()
        expect(self.page.locator("#status")).to_contain_text("5")
        self.press()
        self.table.set_die(None)

    def show_cards(self, sets):
        for colour_set in range(sets):
            self.arrive("cards")
            self._change(lambda colour_set=colour_set: self.table.lay_row(colour_set))
            self.press()
        self.table.lay_row(None)

    def roll(self, standing, fallen):
        self.table.put_cows("roll", standing, fallen)
        self.show()
        expect(self.page.locator(".marks .mark")).to_have_count(standing + fallen)

    def _change(self, rearrange):
        """Waits until the page has looked at the table as `rearrange` leaves it."""
        expect(self.page.locator("#step[data-state=still]")).to_be_attached()
        shot = self.page.input_value("[name=shot]")
        rearrange()
        self.show()
        expect(self.page.locator("[name=shot]")).not_to_have_value(shot)

    def _are_marked(self, marks):
        centres = self.film.cow_centres("roll")
        found = sum(any(dist(centre, mark) < 10 for mark in marks) for centre in centres)
        return found >= 0.8 * len(centres)
