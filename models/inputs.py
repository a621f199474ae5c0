"""What the networks are fed and what their outputs mean. Training and reading share it, so that they cannot drift."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from models.manifest import NETWORKS

KINDS = ("cow", "die", "stone")
"""The finder's heat maps, in order. They are followed by the centre's offset in cells, x and y, and the log size."""
FINDER_STRIDE = 4
FINDER_MULTIPLE = 16
"""The finder's input has sides that are a multiple of this."""
FINDER_SIZE = 28.0
"""The size in pixels that the finder's log size is measured from, and the cow length it sees best."""

NOTHING, STONE = 0, 7
"""The die judge's classes besides the faces 1 to 6."""


@dataclass(frozen=True)
class Framing:
    """How a judge's crop is cut: `side` pixels square, covering `span` times the piece's size."""

    side: int
    span: float

    def cut(
        self, picture: NDArray[np.uint8], x: float, y: float, size: float, degrees: float = 0.0, mirror: bool = False
    ) -> NDArray[np.uint8]:
        scale = self.side / (self.span * size)
        if scale < 0.75:
            picture, x, y, scale = self._shrunk(picture, x, y, scale)
        warp = self.warp(x, y, scale, degrees)
        crop = cv2.warpAffine(picture, warp, (self.side, self.side), borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(crop[:, ::-1] if mirror else crop, np.uint8)

    def warp(self, x: float, y: float, scale: float, degrees: float) -> NDArray[np.float64]:
        """From the picture's pixels to the crop's."""
        warp = np.asarray(cv2.getRotationMatrix2D((float(x), float(y)), degrees, scale), np.float64)
        warp[:, 2] += (self.side - 1) / 2 - np.array([x, y])
        return warp

    def _shrunk(
        self, picture: NDArray[np.uint8], x: float, y: float, scale: float
    ) -> tuple[NDArray[np.uint8], float, float, float]:
        """Averages the neighbourhood down by a whole factor first, since a warp alone would alias."""
        factor, reach = max(2, round(1 / scale)), 0.72 * self.side / scale
        height, width = picture.shape[:2]
        left, top = (max(0, min(int(at - reach), limit - factor)) for at, limit in ((x, width), (y, height)))
        window = picture[top : max(int(y + reach), top + factor), left : max(int(x + reach), left + factor)]
        rows, columns = (max(1, length // factor) for length in window.shape[:2])
        small = cv2.resize(window[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA)
        x, y = (x - left + 0.5) / factor - 0.5, (y - top + 0.5) / factor - 0.5
        return np.asarray(small, np.uint8), x, y, scale * factor


COW_FRAMING = Framing(**NETWORKS["cow_judge"]["framing"])
"""A cow's size is its length."""
CHART_SIDE = 15
"""The cow judge charts its crop on a grid this fine: its own cow, other cows, and x, y and z within its own."""
DIE_FRAMING = Framing(**NETWORKS["die_judge"]["framing"])
"""A die's size is its edge, and a stone's its width."""
EXAMINER_FRAMING = Framing(**NETWORKS["examiner"]["framing"])
"""The cow judge's crop, enlarged to twelve of the examiner's patches a side."""
