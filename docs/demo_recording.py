"""Remakes the demo's profile, and with --film its recording too (that needs ffmpeg).

    python -m docs.demo_recording [--film] [--seed N]

Run it after the models change, or the demo refits its profile at every start. It ends by following the recording,
and fails if that goes wrong or leaves a doubt.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from calibration.profiles.learner import Learner
from calibration.profiles.profile_file import save_profile
from calibration.teaching.folder import read_folder
from calibration.teaching.teach import teach
from companion.camera.watching import Notebook, Viewing, watch
from companion.demo import PLAYERS, PROFILE, RECORDING, load_demo_profile
from companion.match import Seat
from models.training.film import Film
from tests.support.filmed_game import DEMO_MOVES, FilmedGame
from vision.sources import Recording

_SIZE = (1280, 720)
_FPS = 15
_PAUSE = 1.6
_WHILE_THE_BROWSER_OPENS = 2.0


def _counted_first(game: FilmedGame, standing: int) -> None:
    game.take_up_the_herd()
    with game.film.hand("roll"):
        game.table.put_cows("roll", standing=game.state.awaiting.cows)
    game.film.hold(_PAUSE)
    game.roll(standing)


def _with_a_cow_thrown_in(game: FilmedGame, standing: int) -> None:
    game.throw(standing - 1, game.state.awaiting.cows - standing)
    game.film.hold(_PAUSE)
    game.film.throw("roll", standing=1)
    game.film.hold(_PAUSE)
    game.note("roll", standing=standing)
    game.pick_up()


def _snatched_up(game: FilmedGame, standing: int) -> None:
    game.roll(standing, left_for=0.4)


def _after_a_look_at_the_cards(game: FilmedGame, cards: list[int]) -> None:
    game.film.lamp()
    game.look_at_cards(1)
    game.reveal(cards, one_by_one=True)


def _after_a_bump(game: FilmedGame, cards: list[int]) -> None:
    game.film.bump(0.02, 1.5)
    game.film.hold(_PAUSE)
    game.reveal(cards)


_HABITS: dict[int, Callable[[FilmedGame, Any], object]] = {
    3: _counted_first,
    5: _with_a_cow_thrown_in,
    6: _snatched_up,
    8: _after_a_look_at_the_cards,
    12: _after_a_bump,
}
"""What is untidy about a move, by its position."""


def act(seed: int) -> FilmedGame:
    game = FilmedGame(len(PLAYERS), pause=_PAUSE, supply=True, size=_SIZE, fps=_FPS, seed=seed, noise=0)
    game.film.hold(_WHILE_THE_BROWSER_OPENS)
    for number, move in enumerate(DEMO_MOVES):
        _HABITS.get(number, FilmedGame.play)(game, move)
    game.clear_up()
    return game


def encode(film: Film) -> None:
    """H.264 is a fraction of the size of anything that OpenCV can write."""
    options = f"-v error -y -f rawvideo -pix_fmt bgr24 -s {_SIZE[0]}x{_SIZE[1]} -r {_FPS} -i - "
    options += "-c:v libx264 -preset veryfast -crf 23 -g 3000 -bf 0 -pix_fmt yuv420p -map_metadata -1"
    with subprocess.Popen(["ffmpeg", *options.split(), RECORDING], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin is not None
        for _, frame in film.frames():
            ffmpeg.stdin.write(frame.tobytes())
    if ffmpeg.returncode:
        sys.exit("ffmpeg failed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--film", action="store_true", help="render the recording again")
    parser.add_argument("--seed", type=int, default=0, help="where the cows land")
    arguments = parser.parse_args()
    game = act(arguments.seed)
    if arguments.film:
        encode(game.film)
    with tempfile.TemporaryDirectory() as folder:
        photos = game.film.write_teaching_folder(Path(folder), sets=0, marks=True)
        (photos / "zones.json").unlink()
        save_profile(teach(read_folder(photos), "Demo"), PROFILE)

    notebook = Notebook([Seat(name, colour) for name, colour in PLAYERS])
    with closing(Recording(RECORDING)) as recording:
        viewing = Viewing(recording, Learner.of(load_demo_profile()), notebook.snapshot())
        ending = watch(viewing, notebook, (), lambda *remark: print(*remark[:2]))
    followed = [dict(step.move) for step in ending.game.steps]
    if followed != game.moves or ending.game.doubts:
        sys.exit(f"The demo goes wrong or leaves a doubt by {ending.time:.0f} s. Try --film with another --seed.")
    print(f"The demo plays all {len(followed)} moves by itself.")


if __name__ == "__main__":
    main()
