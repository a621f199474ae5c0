"""The table's plane, worked out from the fact that cards are equal rectangles."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.cards.quads import UNIT_QUAD, area, axes, length, project
from vision.detections import Floats
from vision.transforms import scaling

_USUAL_TALLNESS = 1.4
_USUAL_FOCAL_LENGTH = 0.9
_CORNER_ERROR = 0.008
_NEARLY_SQUARE = 0.04


@dataclass(frozen=True)
class Plane:
    to_table: Floats
    """From view coordinates (see `to_view`) to the table seen from above, measured in card widths."""
    tallness: float
    """A card's height over its width."""
    card_width: float
    """A taught card's width in view coordinates."""

    def squared(self, quad: Floats, shape: tuple[int, ...]) -> Floats:
        """The nearest true rectangle on the table, in the pixels of a picture."""
        to_table = self.to_table @ to_view(shape)
        corners, ideal = (points @ (1, 1j) for points in (project(to_table, quad), UNIT_QUAD * (1, self.tallness)))
        fitted = corners.mean() + ideal * np.vdot(ideal, corners) / np.vdot(ideal, ideal)
        if abs(fitted - corners).max() < _NEARLY_SQUARE:
            return quad
        return project(np.linalg.inv(to_table), np.column_stack([fitted.real, fitted.imag]))


def to_view(shape: tuple[int, ...]) -> Floats:
    """From pixels to coordinates that do not depend on resolution: from the centre, in shares of the longer side."""
    height, width = shape[:2]
    side = max(height, width)
    return scaling(1 / side, shift=((1 - width) / 2 / side, (1 - height) / 2 / side))


def fit_plane(rows: Sequence[Floats]) -> Plane:
    """Fits a pinhole camera to groups of equal quads in view coordinates. The first group sets the card's size."""
    to_table = _rectifier(_fit_camera(rows))
    across, down = (float(length(axis).mean()) for axis in axes(project(to_table, rows[0])))
    tallness = down / across
    return Plane(scaling(1 / across) @ to_table, tallness, float(np.sqrt(area(rows[0]).mean() / tallness)))


def camera_tilt(quads: Floats) -> float:
    """The camera's angle from straight down, in degrees, judged from cards in view coordinates."""
    return float(np.degrees(np.hypot(*_fit_camera([quad[None] for quad in quads])[:2])))


def _rectifier(camera: Floats) -> Floats:
    turn = cv2.Rodrigues(np.array([camera[0], camera[1], 0.0]))[0]
    return np.asarray(turn @ np.diag([1, 1, _USUAL_FOCAL_LENGTH * np.exp(camera[2])]))


def _fit_camera(rows: Sequence[Floats]) -> Floats:
    """Tilt about x and y, log focal length and log tallness, by damped Gauss-Newton from a few starts."""
    quads = np.concatenate(rows)
    groups = np.repeat(np.arange(len(rows)), [len(row) for row in rows])

    def misfit(camera: Floats) -> Floats:
        flat = project(_rectifier(camera), quads)
        tallness = np.exp(camera[3])
        spans = length(flat[:, [0, 3, 0, 1, 0, 1]] - flat[:, [1, 2, 3, 2, 2, 3]])
        sizes = np.log(spans / np.repeat([1, tallness, np.hypot(1, tallness)], 2))
        sizes -= (np.bincount(groups, sizes.mean(axis=1)) / np.bincount(groups))[groups, None]
        errors = sizes.ravel() / _CORNER_ERROR
        # One row says little about the far side of the table, so common cameras and cards settle what is left open.
        habits = [camera[0] / 0.4, camera[1] / 0.2, camera[2] / 0.2, (abs(camera[3]) - np.log(_USUAL_TALLNESS)) / 0.05]
        return np.concatenate([errors / (1 + errors**2 / 4) ** 0.25, habits])

    def descend(camera: Floats) -> Floats:
        for _ in range(12):
            errors = misfit(camera)
            slopes = np.array([(misfit(camera + 1e-4 * nudge) - errors) / 1e-4 for nudge in np.eye(4)])
            step = np.linalg.solve(slopes @ slopes.T + np.eye(4), slopes @ errors).clip(-0.2, 0.2)
            camera = (camera - step).clip(-1.1, 1.1)
            if abs(step).max() < 2e-3:
                break
        return camera

    starts = [(tilt, 0, 0, way * np.log(_USUAL_TALLNESS)) for tilt in (0.4, -0.4) for way in (1, -1)]
    return min((descend(np.array(start)) for start in starts), key=lambda camera: np.square(misfit(camera)).sum())
