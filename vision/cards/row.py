"""Picks the four role cards, laid side by side, out of a teaching photo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.cards.outlines import CardOutline, find_outlines
from vision.cards.quads import UNIT_QUAD, area, axes, correlation, flatten, length, pose_of, project
from vision.detections import Floats, Image
from vision.transforms import resizing, scaling

CARDS_IN_A_SET = 4
READING_DIRECTION = np.array([1.0, 0.6])
"""Left to right; and top to bottom, for a row that the camera sees from one end."""

_MOST_OUTLINES = 150
_NEIGHBOURS_TRIED = 5
_THUMBNAIL = (24, 32)
_WIDEST_BORDER = 0.16


@dataclass(frozen=True)
class Row:
    quads: Floats
    score: float
    """Comparable between photos of the same view; higher is more like a row of whole cards."""


def best_row(image: Image, empty: Image | None = None, others: Sequence[Image] = ()) -> Row | None:
    """`others` show other rows on the same table: whatever is the same in them is probably a field card."""
    outlines = [
        outline
        for outline in find_outlines(image, empty)
        if empty is None or _likeness(image, empty, outline.quad) < 0.85
    ][:_MOST_OUTLINES]
    if len(outlines) < CARDS_IN_A_SET:
        return None
    quads = np.array([quad for outline in outlines for quad in _both_ways(outline.quad)])
    merits = np.repeat([_merit(outline, image, others) for outline in outlines], 2)
    merits -= _odd_shape(quads) * np.repeat([1 + outline.split for outline in outlines], 2)
    tones = np.repeat([_rim_colour(image, outline.quad) for outline in outlines], 2, axis=0)
    rows = [
        Row(quads[chain], float(merits[chain].mean() - _untidiness(quads[chain], tones[chain])))
        for chain in _chains(quads, merits)
    ]
    best = max(rows, key=lambda row: row.score, default=None)
    return None if best is None else Row(_with_borders(image, best.quads), best.score)


def _likeness(image: Image, other: Image, quad: Floats) -> float:
    pose = pose_of(quad) @ scaling(0.9)
    here = flatten(image, pose, *_THUMBNAIL)
    there = flatten(other, resizing(image.shape, other.shape) @ pose, *_THUMBNAIL)
    return correlation(here - here.mean(axis=(0, 1)), there - there.mean(axis=(0, 1)))


def _merit(outline: CardOutline, image: Image, others: Sequence[Image]) -> float:
    stays = bool(others) and min(_likeness(image, other, outline.quad) for other in others) > 0.93
    return float(outline.edge + 0.3 * np.log(area(outline.quad) / max(image.shape) ** 2) - 0.8 * stays)


def _both_ways(quad: Floats) -> Iterator[Floats]:
    """The quad with either pair of its sides as top and bottom."""
    for turn in range(2):
        turned = np.roll(quad, turn, axis=0)
        yield turned if axes(turned)[0] @ READING_DIRECTION > 0 else np.roll(turned, 2, axis=0)


def _odd_shape(quads: Floats) -> Floats:
    across, down = axes(quads)
    return 0.4 * np.maximum(0, abs(np.log(length(across) / length(down) / 0.75)) - 0.2)


def _rim_colour(image: Image, quad: Floats) -> Floats:
    flat = cv2.cvtColor(flatten(image, pose_of(quad), *_THUMBNAIL), cv2.COLOR_BGR2Lab)
    return np.asarray(np.median(np.vstack([flat[0], flat[-1]]), axis=0) * (0.3, 1, 1))


def _chains(quads: Floats, merits: Floats) -> list[list[int]]:
    """Runs of four in which each quad is like the one before, and next to it."""
    across, down = axes(quads)
    centres = quads.mean(axis=1)
    steps = np.linalg.solve(np.stack([across, down], -1), (centres - centres[:, None]).transpose(0, 2, 1))
    unlike = np.maximum(*(length(axis - axis[:, None]) / length(axis)[:, None] for axis in (across, down)))
    beside = (steps[:, 0] > 0.85) & (steps[:, 0] < 2.6) & (abs(steps[:, 1]) < 0.5) & (unlike < 0.4)
    appeal = merits - unlike - 0.3 * steps[:, 0]
    following = [
        sorted(np.flatnonzero(near).tolist(), key=lambda j: -liking[j])[:_NEIGHBOURS_TRIED]
        for near, liking in zip(beside, appeal, strict=True)
    ]
    chains = [[start] for start in range(len(quads))]
    for _ in range(CARDS_IN_A_SET - 1):
        chains = [[*chain, after] for chain in chains for after in following[chain[-1]]]
    return sorted(chains, key=lambda chain: -appeal[chain[:-1], chain[1:]].sum() - merits[chain[0]])[:300]


def _untidiness(quads: Floats, tones: Floats) -> float:
    across, _ = axes(quads)
    widths = length(across)
    pitches = length(np.diff(quads.mean(axis=1), axis=0)) / ((widths[1:] + widths[:-1]) / 2)
    # Perspective changes sizes steadily along a row, so only the departure from a steady change counts.
    uneven_sizes = sum(abs(np.diff(np.log(size), 2)).mean() for size in (widths, area(quads) / widths))
    uneven_colours = min(1.0, float(length(tones - tones.mean(axis=0)).max()) / 40)
    return float(uneven_sizes + 0.4 * np.ptp(pitches) + 0.2 * max(0, pitches.mean() - 1.3) + 0.15 * uneven_colours)


def _with_borders(image: Image, quads: Floats) -> Floats:
    """Widens quads that follow the inside of a printed border, since the border may be all that marks the set."""
    across, down = axes(quads)
    tallness = float((length(down) / length(across)).mean())
    # Cards may touch, so only the row's two ends show where a side border stops.
    top, right, bottom, left = (
        border_width(image, np.roll(cards, -side, axis=1), 1 if side % 2 else 1 / tallness)
        for side, cards in enumerate((quads, quads[-1:], quads, quads[:1]))
    )
    gap = float(length(np.diff(quads.mean(axis=1), axis=0)).mean() / length(across).mean()) - 1
    side = max(0.0, min(left, right, gap / 2))
    grown = UNIT_QUAD + np.array([(-side, -top), (side, -top), (side, bottom), (-side, bottom)])
    return np.array([project(pose_of(quad), grown) for quad in quads])


def border_width(image: Image, quads: Floats, unit: float) -> float:
    """How far a band unlike the table runs above the quads' top sides, as a share of their height."""
    rows, depth = 24, 1.5 * _WIDEST_BORDER * unit
    above = scaling(0.8, -depth, (0, -0.5 - depth / 2))
    strips = np.hstack([flatten(image, pose_of(quad) @ above, 16, rows) for quad in quads])
    lab = cv2.cvtColor(strips, cv2.COLOR_BGR2Lab).astype(np.float32) * (0.5, 1, 1)
    best_step, best_row = 7.0, 0
    for row in range(4, rows * 2 // 3):
        step = float(np.percentile(length(lab[row - 2] - lab[row + 1]), 25))
        band_is_not_table = np.percentile(length(lab[row // 2] - lab[row + 3 :].mean(axis=0)), 25) > 9
        band_is_even = np.median(length(lab[row - 2] - lab[max(2, row // 2)])) < step
        if step > best_step and band_is_not_table and band_is_even:
            best_step, best_row = step, row
    return best_row / rows * depth
