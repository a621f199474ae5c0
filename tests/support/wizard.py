"""Someone at a filmed table, with a tablet. Counts their taps, and how often they arrange the table."""

import time
from math import dist

import cv2
from playwright.sync_api import expect

from companion.web.wizard.session import session
from tests.support.waiting import wait_until
from vision.images import shrink


def _are_alike(first, second):
    """Blurred, since a steadied picture may be out by a few pixels."""
    first, second = (cv2.GaussianBlur(shrink(picture, 120), (0, 0), 1.2) for picture in (first, second))
    return cv2.absdiff(first, second).max() < 20


class Parent:
    def __init__(self, page, server, film, camera):
        self.page, self.server, self.film, self.camera, self.table = page, server, film, camera, film.table
        self.taps = self.arrangements = self._played_frames = 0

    @property
    def draft(self):
        return session(self.server.app).teacher.draft

    def tap(self, selector):
        self.taps += 1
        self.page.locator(selector).wait_for()
        expect(self.page.locator("body[data-settling]")).to_have_count(0)
        self.page.click(selector)

    def show(self):
        self.camera.show(picture := self.film.still())
        return picture

    def wait_for_picture(self, picture):
        def arrived():
            seen = self.server.camera.picture()
            return seen is not None and _are_alike(seen, picture)

        wait_until(arrived, "the camera's new picture")

    def leave_alone(self):
        """Shows the table, and waits until the game's camera has read it."""
        picture = self.show()

        def has_looked():
            at_rest = self.server.camera.at_rest()
            return at_rest is not None and _are_alike(at_rest[1], picture)

        wait_until(has_looked, "a look at the table")

    def throw(self, standing, fallen):
        """Played at its own speed, since a roll is known by how the cows arrive."""
        self.film.hold(0.5)
        self.film.throw("roll", standing, fallen)
        self.film.hold(0.1)
        frames = [frame for _, frame in self.film.frames()][self._played_frames :]
        self._played_frames += len(frames)
        for frame in frames:
            self.camera.show(frame)
            time.sleep(1 / self.film.fps)

    def connect(self):
        """From the wizard's first page."""
        self.tap("#other summary")
        self.tap("input[name=source]")
        self.page.fill("input[name=source]", self.camera.url)
        self.tap(".address button")
        self.reach("stand")

    def reach(self, *stages):
        """Waits until the wizard asks for one of these, and says which."""
        live = self.page.locator(", ".join(f"#live[data-stage={stage}]" for stage in stages))
        expect(live).to_be_attached()
        return live.get_attribute("data-stage")

    def arrange(self, standing, fallen=0):
        self.arrangements += 1
        self.table.put_cows("roll", standing, fallen)
        self.show()

    def have_taken(self, standing, fallen=0):
        """Arranges the cows, and waits for the picture of them."""
        pictures = len(self.draft.pictures)
        self.arrange(standing, fallen)
        expect(self.page.locator(f"#live[data-pictures='{pictures + 1}']")).to_be_attached()

    def misringed(self):
        """The marks of the latest picture that a person at the table would tap."""
        truth = list(zip(self.film.cow_centres("roll"), self.table.cows("roll"), strict=True))
        return [
            index
            for index, cow in enumerate(self.draft.pictures[-1].cows)
            if cow.standing != bool(min(truth, key=lambda one: dist(one[0], (cow.x, cow.y)))[1].value)
        ]

    def roll(self, standing=5, fallen=11):
        self.have_taken(standing, fallen)
        for index in self.misringed():
            self.tap(f".taken .mark >> nth={index}")
        wait_until(lambda: not self.misringed(), "the rings to be right")

    def teach(self):
        """Rolls for as long as it asks."""
        if self.reach("stand", "roll", "ready") == "stand":
            self.have_taken(16)
        while self.reach("roll", "ready") == "roll":
            self.roll()

    def save(self):
        self.tap("#save")
        expect(self.page.locator("#start")).to_be_attached()
        return self.server.services.profiles.active
