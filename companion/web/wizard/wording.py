"""Teaching's findings, advice and refusals, in the device's language."""

from collections import defaultdict
from collections.abc import Mapping

from flask_babel import lazy_gettext

from calibration.errors import CalibrationError
from calibration.profiles.matching import Mismatch
from calibration.teaching.advice import Advice
from calibration.teaching.verdict import Finding
from companion.camera.status import Status
from companion.web import source_faults
from companion.wizard.teacher import Taught
from vision.sources import SourceError

# These have {braces}, to be filled after translation with the values of whichever finding or error they word.
_SENTENCES = {
    "mixed": lazy_gettext(
        "In picture {file}, {count} cows do not look as they are ringed, so they are left out. Check them."
    ),
    "alike": lazy_gettext(
        "The standing and the fallen cows look alike. Check the rings in each picture, or move the camera closer."
    ),
    "swapped": lazy_gettext("Standing and fallen seem to be the wrong way round. Check the rings in each picture."),
    "few_cows": lazy_gettext("It has seen only a few cows in one pose. Another roll would help."),
    "hard_cows": lazy_gettext(
        "It misread {count} of {total} cows in practice. Check that each ring is on a cow, and shows it rightly. "
        "If they all do, move the camera closer."
    ),
    "often_unsure": lazy_gettext("It was unsure of {count} of {total} cows in practice. More pictures would help."),
    "small_cows": lazy_gettext("The cows look very small. Move the camera closer."),
    "roll_overlaps": lazy_gettext("The rolling area overlaps a field. Drag the corners until they are apart."),
    "other_size": lazy_gettext("The cows look larger or smaller than before. Set this table up: it takes a minute."),
    "zone_too_small": lazy_gettext("One of the areas is too small. Drag its corners apart."),
    "no_picture": lazy_gettext("There is no picture from the camera just now. Try again."),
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
_TABLE_FAULTS = {
    "dimmer": lazy_gettext("It is darker than when this table was taught, so expect questions. Switch on a lamp."),
    "brighter": lazy_gettext("It is much brighter than when this table was taught, so expect questions."),
    "out_of_view": lazy_gettext("Part of the playing area is out of view. Turn the camera back."),
    "unreliable": lazy_gettext("This table was not learnt reliably. Check each roll, or set it up again."),
}
_NO_PICTURE = {
    "off": lazy_gettext("No camera is chosen. Go back and choose one."),
    "opening": lazy_gettext("Opening the camera…"),
    "phone": lazy_gettext("Waiting for the phone. Keep its Makiba page open."),
}


def explain(error: Exception) -> str | None:
    if isinstance(error, CalibrationError) and error.code in _SENTENCES:
        return _filled(error.code, error.values)
    if isinstance(error, SourceError):
        return source_faults.explain(error.code)
    return None


def advice(item: Advice) -> str:
    return str(_ADVICE[item])


def no_picture(status: Status) -> str:
    if status.state == "off":
        return str(_NO_PICTURE["off"])
    if status.source == "phone":
        return str(_NO_PICTURE["phone"])
    return source_faults.explain(status.cause) if status.state == "lost" else str(_NO_PICTURE["opening"])


def table_fault(fault: Mismatch | Advice) -> str:
    return str((_TABLE_FAULTS | _ADVICE)[fault])


def remarks(taught: Taught) -> list[str]:
    """What would make the teaching better."""
    findings = taught.profile.verdict.findings if taught.profile else ()
    found: list[Finding | CalibrationError] = [*findings, *filter(None, [taught.fault])]
    return list(dict.fromkeys(_filled(one.code, one.values) for one in found if one.code in _SENTENCES))


def _filled(code: str, values: Mapping[str, str | int]) -> str:
    return str(_SENTENCES[code]).format_map(defaultdict(lambda: "?", values))
