"""The camera's picture, and the answers to its questions, doubts and notices."""

import io
from typing import Any, Literal

from flask import Blueprint, Response, abort, request, send_file
from flask_babel import gettext
from pydantic import BaseModel, StrictInt

from companion.camera.report import misread_report
from companion.evidence import Evidence
from companion.web.api import read_json
from companion.web.boards.ushikoro.framing import frame
from companion.web.context import services
from vision.images import encode_jpeg, shrink

blueprint = Blueprint("camera", __name__, url_prefix="/camera")
blueprint.add_app_template_global(frame)

_PREVIEW_SIDES = (80, 640, 1920)
"""Smallest, usual, largest."""


class _Tap(BaseModel):
    revision: StrictInt


class _Flip(_Tap):
    cow: StrictInt
    question: StrictInt | None = None


class _Answer(_Tap):
    question: StrictInt
    standing: StrictInt | None = None


class _Verdict(_Tap):
    position: StrictInt
    move: dict[str, Any] | None = None


class _Naming(_Tap):
    question: str
    answer: StrictInt | None


class _Settlement(_Tap):
    notice: str
    right: Literal["table", "score"]


@blueprint.get("/preview.jpg")
def preview() -> Response:
    """204 rather than an old frame."""
    if (picture := services().camera.picture()) is None:
        return _uncached(Response(status=204))
    smallest, usual, largest = _PREVIEW_SIDES
    picture = shrink(picture, min(largest, max(smallest, request.args.get("width", usual, type=int))))
    return _uncached(Response(encode_jpeg(picture, 80), mimetype="image/jpeg"))


@blueprint.get("/questions/<int:question>.jpg")
def question_photo(question: int) -> Response:
    asked = services().camera.status().question
    return _photo(asked.photo if asked and asked.id == question else None)


@blueprint.get("/notices/<name>.jpg")
def notice_photo(name: str) -> Response:
    return _photo(next((one.photo for one in services().camera.status().notices if one.id == name), None))


@blueprint.post("/flip")
def flip() -> dict[str, object]:
    tap = read_json(_Flip)
    with services().camera.answering(tap.revision) as answers:
        if tap.question is None:
            answers.flip_in_last_roll(tap.cow)
        else:
            answers.flip_in_question(tap.question, tap.cow)
    return _done()


@blueprint.post("/answer")
def answer() -> dict[str, object]:
    tap = read_json(_Answer)
    with services().camera.answering(tap.revision) as answers:
        answers.answer(tap.question, tap.standing)
    return _done()


@blueprint.post("/picture")
def name_picture() -> dict[str, object]:
    """It is about a card and no move, so it holds however the game has gone on."""
    tap, game = read_json(_Naming), services().table.snapshot()
    with services().camera.answering(game.revision if game else tap.revision) as answers:
        answers.name_picture(tap.question, tap.answer)
    return _done()


@blueprint.post("/again")
def again() -> dict[str, object]:
    with services().camera.answering(read_json(_Tap).revision) as answers:
        answers.roll_again()
    return _done()


@blueprint.post("/settle")
def settle() -> dict[str, object]:
    tap = read_json(_Verdict)
    with services().camera.answering(tap.revision) as answers:
        answers.settle_doubt(tap.position, tap.move)
    return _done()


@blueprint.post("/notice")
def notice() -> dict[str, object]:
    tap = read_json(_Settlement)
    with services().camera.answering(tap.revision) as answers:
        answers.settle_notice(tap.notice, table_is_right=tap.right == "table")
    return _done()


@blueprint.get("/misread.zip")
def report() -> Response:
    game = services().table.snapshot()
    roll = next((roll for roll in reversed(game.rolls if game else ()) if roll.step.evidence), None)
    packed = roll and roll.step.evidence and misread_report(roll, roll.step.evidence, services().profiles.active)
    if not packed:
        abort(404, gettext("There is no photo of a roll to report."))
    return _uncached(send_file(io.BytesIO(packed), "application/zip", True, "makiba-misread.zip"))


def _photo(photo: Evidence | None) -> Response:
    if photo is None:
        abort(404)
    return _uncached(Response(photo.jpeg, mimetype="image/jpeg"))


def _uncached(response: Response) -> Response:
    response.cache_control.no_store = True
    return response


def _done() -> dict[str, object]:
    game = services().table.snapshot()
    return {"revision": game.revision if game else None}
