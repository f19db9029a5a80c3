import cv2
import numpy as np
import pytest
from PIL import Image

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.images import list_images, read_image
from hipwa_mmtrack.io.limits import MAX_IMAGE_SIDE


def test_lists_images_in_natural_order_without_strays(tmp_path):
    images = ["1.png", "2.JPG", "10.jpeg", "a 2.jpg", "A 10.jpg", "été.png"]
    for name in [*reversed(images), "._1.png", "Thumbs.db", "notes.txt"]:
        (tmp_path / name).touch()
    (tmp_path / "folder.jpg").mkdir()
    assert [path.name for path in list_images(tmp_path)] == images


@pytest.mark.parametrize(
    ("pixel", "expected"),
    [
        (np.uint8([10, 20, 30]), [10, 20, 30]),
        (np.uint8([10, 20, 30, 128]), [10, 20, 30]),
        (np.uint8([77]), [77, 77, 77]),
        (np.uint16([10, 20, 255]) * 257, [10, 20, 255]),
        (np.uint16([200]) * 257, [200, 200, 200]),
    ],
    ids=["colour", "alpha", "grey", "16-bit", "16-bit grey"],
)
def test_reads_any_png_as_8_bit_bgr(tmp_path, pixel, expected):
    path = tmp_path / "街角 1.png"
    cv2.imencode(".png", np.tile(pixel, (4, 6, 1)))[1].tofile(path)
    np.testing.assert_array_equal(
        read_image(path), np.tile(np.uint8(expected), (4, 6, 1)), strict=True
    )


def test_turns_a_photo_upright(tmp_path):
    stored = np.zeros((16, 32), np.uint8)
    stored[:, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # The stored left side is the top.
    Image.fromarray(stored).save(tmp_path / "photo.jpg", exif=exif)
    image = read_image(tmp_path / "photo.jpg")
    assert image.shape == (32, 16, 3)
    assert image[:16].min() > 250 and image[16:].max() < 5


@pytest.mark.parametrize("kept", [0, 10, 2000])
def test_refuses_a_truncated_image(tmp_path, kept):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    cv2.imencode(".jpg", noise)[1][:kept].tofile(tmp_path / "cut.jpg")
    with pytest.raises(InputError, match=r"cut\.jpg: not an image"):
        read_image(tmp_path / "cut.jpg")


def test_refuses_a_missing_image(tmp_path):
    with pytest.raises(InputError, match=r"gone\.jpg: No such file"):
        read_image(tmp_path / "gone.jpg")


def test_refuses_an_image_past_the_size_limit(tmp_path):
    cv2.imwrite(str(tmp_path / "wide.png"), np.zeros((1, MAX_IMAGE_SIDE + 1), np.uint8))
    with pytest.raises(InputError, match=f"{MAX_IMAGE_SIDE + 1}x1 pixels is past the limit"):
        read_image(tmp_path / "wide.png")
