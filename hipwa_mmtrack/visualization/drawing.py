"""Drawing tracks, and the regions that the encoder pools, on frames."""

import colorsys
from collections.abc import Sequence

import cv2
import numpy as np

from hipwa_mmtrack.tracks import Tracks

Colour = tuple[int, int, int]

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_BLACK, _WHITE, _AMBER = (0, 0, 0), (255, 255, 255), (0, 190, 255)
# Steps of the golden ratio keep any run of consecutive hues far apart.
_HUE_STEP = (5**0.5 - 1) / 2
# Saturation and value. Hues come closest 5, 8 and 13 identities apart, and those differ in shade.
_SHADES = ((0.9, 1.0), (0.5, 1.0), (1.0, 0.72))


def identity_colour(identity: int) -> Colour:
    """Give an identity its BGR colour, the same in every frame and run."""
    red, green, blue = colorsys.hsv_to_rgb(
        identity * _HUE_STEP % 1, *_SHADES[identity % len(_SHADES)]
    )
    return round(255 * blue), round(255 * green), round(255 * red)


def draw_tracks(image: np.ndarray, tracks: Tracks, class_names: Sequence[str] = ()) -> np.ndarray:
    """Draw each track's box and identity on a copy of an (H, W, 3) BGR image.

    The class is named too where `class_names` holds more than one.
    """
    canvas = _Canvas(image)
    shown = canvas.overlaps(tracks.boxes)
    ids, boxes = tracks.ids[shown].tolist(), tracks.boxes[shown]
    names = dict(enumerate(class_names)) if len(class_names) > 1 else {}
    for identity, box in zip(ids, boxes, strict=True):
        canvas.outline(box, identity_colour(identity), canvas.line_width)
    # Labels come last, so that no box crosses one.
    for identity, box, label in zip(ids, boxes, tracks.labels[shown].tolist(), strict=True):
        text = f"{names[label]} {identity}" if label in names else str(identity)
        canvas.label(text, box[0], box[1] - canvas.label_height, identity_colour(identity))
    return canvas.image


def draw_regions(
    image: np.ndarray,
    bodies: np.ndarray,
    unions: np.ndarray,
    grid: tuple[int, int],
    context: np.ndarray,
) -> np.ndarray:
    """Draw each detection's body and parts in white, and its union in amber, on a copy.

    Args:
        image: (H, W, 3) BGR.
        bodies: (N, 4) xyxy.
        unions: (N, 4) xyxy.
        grid: the rows and columns of parts in a body.
        context: (N,) from 0 to 1, how much the encoder took from the union. It is written under
            the body as a percentage.
    """
    canvas = _Canvas(image)
    shown = canvas.overlaps(bodies)
    thin = max(1, canvas.line_width // 2)
    rows, columns = grid
    for union in unions[shown]:
        # Set outside the body, which is its own union when it has no neighbour.
        canvas.outline(union + np.array([-2, -2, 2, 2]) * canvas.line_width, _AMBER, thin)
    for left, top, right, bottom in bodies[shown]:
        for x in np.linspace(left, right, columns + 1):
            canvas.outline((x, top, x, bottom), _WHITE, thin)
        for y in np.linspace(top, bottom, rows + 1):
            canvas.outline((left, y, right, y), _WHITE, thin)
    for body, share in zip(bodies[shown], context[shown], strict=True):
        canvas.label(f"{share:.0%}", body[0], body[3] + canvas.line_width, _AMBER)
    return canvas.image


class _Canvas:
    """A copy of an image, with lines and text sized to suit it."""

    def __init__(self, image: np.ndarray) -> None:
        self.image = image.copy()
        self.height, self.width = image.shape[:2]
        side = (self.height * self.width) ** 0.5
        self.line_width = max(1, round(side / 420))
        self.text_height = max(11, round(side / 64))
        self.margin = self.text_height // 3
        self.label_height = self.text_height + 2 * self.margin

    def overlaps(self, boxes: np.ndarray) -> np.ndarray:
        """Tell which of (N, 4) xyxy boxes reach into the image."""
        left, top, right, bottom = boxes.T
        return (right >= 0) & (bottom >= 0) & (left < self.width) & (top < self.height)

    def outline(self, box: np.ndarray | Sequence[float], colour: Colour, line_width: int) -> None:
        # Sides that lie outside the image stay outside, but within OpenCV's integers.
        reach = 2 * max(self.height, self.width)
        left, top, right, bottom = (round(min(max(float(edge), -reach), reach)) for edge in box)
        cv2.rectangle(self.image, (left, top), (right, bottom), colour, line_width)

    def label(self, text: str, left: float, top: float, colour: Colour) -> None:
        """Write on a coloured plate, moved as far as it takes to lie in the image."""
        weight = max(1, self.text_height // 10)
        scale = cv2.getFontScaleFromHeight(_FONT, self.text_height, weight)
        width = cv2.getTextSize(text, _FONT, scale, weight)[0][0] + 2 * self.margin
        x = round(max(0, min(float(left), self.width - width)))
        y = round(max(0, min(float(top), self.height - self.label_height)))
        self.outline((x, y, x + width, y + self.label_height), colour, cv2.FILLED)
        blue, green, red = colour
        ink = _BLACK if 0.114 * blue + 0.587 * green + 0.299 * red > 125 else _WHITE
        baseline = (x + self.margin, y + self.margin + self.text_height)
        cv2.putText(self.image, text, baseline, _FONT, scale, ink, weight, cv2.LINE_AA)
