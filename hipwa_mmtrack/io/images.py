"""Listing and reading image files."""

import re
from pathlib import Path

import cv2
import numpy as np

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.limits import MAX_IMAGE_SIDE

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"})


def list_images(folder: str | Path) -> list[Path]:
    """List the images directly in a folder, `2.jpg` before `10.jpg`, leaving out hidden files."""
    images = [
        path
        for path in Path(folder).iterdir()
        if path.suffix.lower() in IMAGE_SUFFIXES
        and not path.name.startswith(".")
        and not path.is_dir()
    ]
    return sorted(images, key=_natural_order)


def read_image(path: str | Path) -> np.ndarray:
    """Read an image as (H, W, 3) uint8 BGR, turned upright as its EXIF data asks."""
    try:
        # `cv2.imread` cannot open non-ASCII names on every system, and never says why it failed.
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except cv2.error:
        image = None
    if image is None:
        raise InputError(f"{path}: not an image, or a damaged one")
    check_image_size(image.shape[1], image.shape[0], path)
    return image


def check_image_size(width: int, height: int, origin: str | Path) -> None:
    """Refuse an image or video frame that is past the limit."""
    if max(width, height) > MAX_IMAGE_SIDE:
        raise InputError(
            f"{origin}: {width}x{height} pixels is past the limit of {MAX_IMAGE_SIDE} a side"
        )


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    # Splitting on a group puts text at even places and digits at odd ones, so lists compare.
    pieces = re.split(r"(\d+)", path.stem.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], path.name
