"""Teaching's findings, advice and refusals, in the device's language."""

from collections import defaultdict
from collections.abc import Mapping

from flask_babel import gettext, lazy_gettext

from calibration.advice import Advice
from calibration.errors import CalibrationError
from calibration.fit_check import FitCheck
from calibration.verdict import Finding
from companion.camera.status import Status
from companion.web import source_faults
from companion.wizard.draft import Draft
from vision.sources import SourceError

# These have {braces}, to be filled after translation with the values of whichever finding or error they word.
_SENTENCES = {
    "no_cows": lazy_gettext("There are no cows in that picture. Put them in the rolling area, or tap where they are."),
    "mixed": lazy_gettext("Standing and fallen cows were mixed in one picture. Each picture must show one pose only."),
    "alike": lazy_gettext(
        "The standing and the fallen cows look alike. Check that each picture shows its own pose, "
        "or move the camera closer."
    ),
    "swapped": lazy_gettext("The standing and the fallen pictures seem to be the wrong way round."),
    "few_cows": lazy_gettext("It has seen only a few cows in one pose. Show it some more."),
    "hard_cows": lazy_gettext(
        "It misread {count} of {total} cows in practice. More light or a closer camera would help."
    ),
    "often_unsure": lazy_gettext("It was unsure of {count} of {total} cows in practice. More pictures would help."),
    "small_cows": lazy_gettext("The cows look very small. Move the camera closer."),
    "no_roll_zone": lazy_gettext("There is no rolling area, so rolls will be tapped in."),
    "roll_overlaps": lazy_gettext("The rolling area overlaps a field. Drag the corners until they are apart."),
    "cards_no_row": lazy_gettext("Four cards in a row were not found. Leave a finger's width between them."),
    "cards_too_small": lazy_gettext("The cards look too small to read. Move the camera closer."),
    "cards_same_cards": lazy_gettext("Two of these cards look the same. Are all four face up?"),
    "cards_sets_alike": lazy_gettext("These look like a colour that it already knows. Lay out the next colour."),
    "cards_order": lazy_gettext("These are in another order than the other colours. Lay them 1 to 4 from the left."),
    "die_unseen": lazy_gettext("The die could not be found. The game works without it."),
    "die_misread": lazy_gettext("It took the die's {face} for a {seen}, so it will not trust a {seen}."),
    "no_photos": lazy_gettext("It needs a picture of standing cows and one of fallen cows."),
    "unmoved": lazy_gettext("These are the cows of the last picture. Go ahead and move them."),
    "needs_table": lazy_gettext("The areas have not been drawn for this picture yet. Draw them first."),
    "zone_too_small": lazy_gettext("One of the areas is too small. Drag its corners apart."),
    "no_picture": lazy_gettext("That picture is out of date. Try again."),
    "no_https": lazy_gettext("The phone's secure page could not be set up. Is the disk full, or read-only?"),
    "no_network": lazy_gettext(
        "A phone cannot reach this computer. Connect both to the same Wi-Fi, and start Makiba without --host."
    ),
    "no_file": lazy_gettext("Choose a profile file first."),
    "not_a_profile": lazy_gettext("{file} is not a Makiba profile."),
    "profile_damaged": lazy_gettext("This profile is damaged and cannot be opened. It has not been changed."),
    "profile_newer": lazy_gettext("This profile was made by a newer Makiba. Update Makiba to use it."),
    "profile_too_large": lazy_gettext("This profile is too large. The limit is {megabytes} MB."),
    "profile_unreadable": lazy_gettext("This profile cannot be read. It may have been deleted."),
    "profile_unwritable": lazy_gettext("The profile could not be saved. Is the disk full, or read-only?"),
}
_ADVICE = {
    "too_dark": lazy_gettext("Too dark. Switch on a lamp."),
    "too_bright": lazy_gettext("Too bright. Dim the lamp or draw the curtain."),
    "glare": lazy_gettext("There is glare. Move the lamp aside, or lay a cloth."),
    "blurred": lazy_gettext("Blurred. Wipe the lens, steady the camera, or raise it a little."),
    "too_far": lazy_gettext("Too far. Move the camera closer, so that the cows look bigger."),
    "too_low": lazy_gettext("Too low. Raise the camera, so that it looks down."),
}
_FITS = {
    "fits": lazy_gettext("It still fits. Enjoy your game!"),
    "realigned": lazy_gettext("It still fits. The camera has moved a little, and Makiba has followed it."),
    "needs_cows": lazy_gettext("Roll some cows inside the yellow line. If it is out of place, move the corners."),
    "needs_corners": lazy_gettext("The camera has moved too far to follow. Drag the corners back into place."),
    "needs_teaching": lazy_gettext(
        "The cows look different from before. Roll again, put the light back as it was, or teach again."
    ),
}
_NO_PICTURE = {
    "off": lazy_gettext("No camera is chosen. Go back and choose one."),
    "opening": lazy_gettext("Opening the camera…"),
    "phone": lazy_gettext("Waiting for the phone. Keep its Makiba page open."),
}
_WHERE_TO_FIX = {"small_cows": "aim", "no_roll_zone": "areas", "roll_overlaps": "areas"}


def explain(error: Exception) -> str | None:
    if isinstance(error, CalibrationError) and error.code in _SENTENCES:
        return _filled(error.code, error.values)
    if isinstance(error, SourceError):
        return source_faults.explain(error.code)
    return None


def finding(found: Finding) -> str:
    return _filled(found.code, found.values)


def advice(item: Advice) -> str:
    return str(_ADVICE[item])


def no_picture(status: Status) -> str:
    if status.state == "off":
        return str(_NO_PICTURE["off"])
    if status.source == "phone":
        return str(_NO_PICTURE["phone"])
    return source_faults.explain(status.cause) if status.state == "lost" else str(_NO_PICTURE["opening"])


def fit(check: FitCheck) -> str:
    return str(_FITS["realigned" if check.outcome == "fits" and check.view == "realigned" else check.outcome])


def changes(draft: Draft) -> list[tuple[str, str]]:
    """What would make the draft better, each with the step to go back to."""
    found = draft.profile.verdict.findings if draft.profile else ()
    wanted = [(advice(item), "aim") for item in draft.advice]
    wanted += [(finding(item), _step_for(item)) for item in found]
    if draft.profile is None:
        wanted.append((str(_SENTENCES["no_photos"]), "standing"))
    if draft.miscounted_rolls:
        wanted.append((gettext("It miscounted a test roll. A plain cloth or a closer camera would help."), "aim"))
    if draft.tested.right < draft.tested.cows:
        wanted.append((gettext("It misread some cows in the test rolls. More test rolls teach it."), "test"))
    if not draft.card_sets:
        wanted.append((gettext("It has not seen the cards, so they will be tapped in."), "cards"))
    return list(dict.fromkeys(wanted))


def _step_for(found: Finding) -> str:
    area = found.code.partition("_")[0]
    return _WHERE_TO_FIX.get(found.code, area if area in ("cards", "die") else "standing")


def _filled(code: str, values: Mapping[str, str | int]) -> str:
    return str(_SENTENCES[code]).format_map(defaultdict(lambda: "?", values))
