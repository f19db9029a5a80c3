import socket
import threading
import traceback
from contextlib import contextmanager
from fractions import Fraction
from importlib.resources import files

import av
import numpy as np
import pytest

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io import video_reader
from hipwa_mmtrack.io.limits import MAX_IMAGE_SIDE
from hipwa_mmtrack.io.sources import open_sources

FORMATS = [
    ("mp4", "libx264"),
    ("mov", "libx264"),
    ("mkv", "libx264"),
    ("avi", "mpeg4"),
    ("avi", "libx264"),
    ("webm", "libvpx"),
]


def numbered_images(count, height=48, width=64):
    """Noise, so that every frame takes up bytes, under a band whose grey level is 8 x its index."""
    images = np.random.default_rng(0).integers(0, 256, (count, height, width, 3), np.uint8)
    images[:, :16] = 8 * np.arange(count)[:, None, None, None]
    return images


def numbers(frames):
    return [round(frame.image[:8].mean() / 8) for frame in frames]


def encode(path, images, codec="libx264", milliseconds=None, prepare=None, sound_seconds=0):
    options = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(str(path), "w", container_options=options) as container:
        stream = container.add_stream(codec, 10, {"b": "2M"})
        encoder = stream.codec_context
        encoder.height, encoder.width = images[0].shape[:2]
        encoder.time_base = Fraction(1, 1000 if milliseconds else 10)
        if prepare:
            prepare(stream)
        if sound_seconds:
            sound = container.add_stream("aac", 8000, layout="mono")
            silence = np.zeros((1, 8000 * sound_seconds), np.float32)
            samples = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            samples.sample_rate, samples.pts = 8000, 0
            container.mux(sound.encode(samples) + sound.encode())
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, format="bgr24").reformat(
                format=encoder.pix_fmt, dst_colorspace="itu709" if encoder.colorspace == 1 else None
            )
            frame.pts = milliseconds[index] if milliseconds else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def read(path, **options):
    (source,) = open_sources(path)
    return list(source.frames(**options))


def read_until_error(source, message):
    frames = []
    with pytest.raises(InputError, match=message) as caught:
        for frame in source.frames():
            frames.append(frame)
    return frames, caught.value


@pytest.mark.parametrize(("suffix", "codec"), [*FORMATS, ("ts", "libx264"), ("h264", "libx264")])
def test_reads_every_frame_in_order_and_on_time(tmp_path, suffix, codec):
    (source,) = open_sources(encode(tmp_path / f"my clip.{suffix}", numbered_images(12), codec))
    assert (source.name, source.frame_rate, source.live) == ("my clip", 10, False)
    frames = list(source.frames())
    assert numbers(frames) == [frame.index for frame in frames] == list(range(12))
    assert [frame.timestamp for frame in frames] == pytest.approx(np.arange(12) / 10)
    assert [(f.index, f.timestamp, f.image) for f in source.frames(decode=False)] == [
        (f.index, f.timestamp, None) for f in frames
    ]


def test_halves_of_a_video_that_states_no_length(tmp_path):
    path = encode(tmp_path / "clip.mkv", numbered_images(10))
    assert numbers(read(path, half="train")) == [0, 1, 2, 3, 4, 5]
    second = read(path, half="val")
    assert numbers(second) == [frame.index for frame in second] == [6, 7, 8, 9]


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_uneven_frames_keep_their_timestamps(tmp_path, suffix):
    times = [500, 530, 600, 2000, 2010, 2400]
    frames = read(encode(tmp_path / f"clip.{suffix}", numbered_images(6), milliseconds=times))
    assert [frame.timestamp for frame in frames] == pytest.approx([0, 0.03, 0.1, 1.5, 1.51, 1.9])


def test_time_runs_on_when_the_clock_is_set_back(tmp_path):
    path = encode(tmp_path / "joined.ts", numbered_images(16))
    path.write_bytes(path.read_bytes() * 2)
    (source,) = open_sources(path)
    frames, _ = read_until_error(source, "damaged")
    assert len(frames) >= 31
    assert np.diff([frame.timestamp for frame in frames]).min() == pytest.approx(0.1)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_phone_clips_are_turned_upright(tmp_path, degrees, mirrored):
    stored = np.zeros((32, 64, 3), np.uint8)
    stored[:16, :16] = 255
    path = encode(
        tmp_path / "phone.mov",
        [stored] * 2,
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    expected = np.rot90(stored, degrees // 90)[:, :: -1 if mirrored else 1]
    for frame in read(path):
        np.testing.assert_allclose(frame.image, expected, atol=20)
        assert frame.image.flags.c_contiguous


@pytest.mark.parametrize(
    ("name", "codec", "size"), [("odd.webm", "libvpx", (37, 51)), ("4k.mp4", "mpeg4", (2160, 3840))]
)
def test_keeps_size_and_colour(tmp_path, name, codec, size):
    image = np.full((*size, 3), (200, 120, 30), np.uint8)
    (frame,) = read(encode(tmp_path / name, [image], codec))
    assert frame.image.shape == image.shape
    np.testing.assert_allclose(frame.image[-1, -1], (200, 120, 30), atol=5)


def test_follows_the_colour_matrix_of_hd_video(tmp_path):
    path = encode(
        tmp_path / "hd.mp4",
        [np.full((48, 64, 3), (30, 200, 30), np.uint8)],
        prepare=lambda stream: setattr(stream.codec_context, "colorspace", 1),
    )
    np.testing.assert_allclose(read(path)[0].image[0, 0], (30, 200, 30), atol=5)


@pytest.mark.parametrize(("suffix", "codec"), FORMATS)
def test_a_truncated_file_gives_what_it_has_and_says_where_it_stopped(tmp_path, suffix, codec):
    path = encode(tmp_path / f"cut.{suffix}", numbered_images(30), codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    frames, error = read_until_error(open_sources(path)[0], r"cut short at .* of 3\.0 s")
    assert numbers(frames)[:10] == list(range(10))
    assert str(error).endswith(f"stopped after frame {len(frames)}")


def test_a_file_that_lacks_only_the_end_of_its_last_frame_is_reported(tmp_path):
    path = encode(tmp_path / "cut.mp4", numbered_images(10))
    path.write_bytes(path.read_bytes()[:-20])
    frames, _ = read_until_error(open_sources(path)[0], "cut short")
    assert len(frames) == 9


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_sound_that_outlasts_the_video_is_not_truncation(tmp_path, suffix):
    path = encode(tmp_path / f"clip.{suffix}", numbered_images(5), sound_seconds=3)
    assert numbers(read(path)) == [0, 1, 2, 3, 4]


def test_a_clip_trimmed_by_an_edit_list_is_not_truncation(tmp_path):
    times = list(range(-500, 500, 100))
    frames = read(encode(tmp_path / "trimmed.mp4", numbered_images(10), milliseconds=times))
    assert numbers(frames) == [5, 6, 7, 8, 9]


def test_a_colon_in_a_file_name_is_not_a_protocol(tmp_path, monkeypatch):
    encode(tmp_path / "door:1.mp4", numbered_images(2))
    monkeypatch.chdir(tmp_path)
    assert numbers(read("door:1.mp4")) == [0, 1]


@pytest.mark.parametrize(
    ("name", "content"), [("empty.mp4", ""), ("junk.mp4", "junk"), ("det.txt", "1,2,3,4\n" * 500)]
)
def test_refuses_what_is_not_a_video(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}: .*video"):
        open_sources(tmp_path / name)


def test_refuses_a_video_past_the_size_limit_on_opening(tmp_path):
    path = encode(tmp_path / "wide.mp4", [np.zeros((16, MAX_IMAGE_SIDE + 16, 3), np.uint8)])
    with pytest.raises(InputError, match="past the limit"):
        open_sources(path)


def test_the_demo_clip_is_packaged():
    (source,) = open_sources(str(files("hipwa_mmtrack") / "assets" / "demo.mp4"))
    assert (source.length, source.frame_rate) == (100, 10)
    assert next(source.frames()).image.shape == (576, 768, 3)
    assert source.path.stat().st_size < 1_000_000


@contextmanager
def serve(body, head="200 OK", hang_up=True):
    """Answer one HTTP request on this machine, and give a URL for it that holds passwords."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)

        def answer():
            with server.accept()[0] as connection:
                connection.settimeout(30)
                connection.recv(4096)
                connection.sendall(f"HTTP/1.0 {head}\r\n\r\n".encode() + body)
                if not hang_up:
                    connection.recv(1)

        thread = threading.Thread(target=answer)
        thread.start()
        yield f"http://me:secret@127.0.0.1:{server.getsockname()[1]}/live?key=secret"
        thread.join()


def test_reads_a_stream_over_one_connection(tmp_path):
    body = encode(tmp_path / "live.ts", numbered_images(20)).read_bytes()
    with serve(body, f"200 OK\r\nContent-Length: {len(body)}") as url:
        (source,) = open_sources(url)
        assert (source.live, source.length, source.path) == (True, None, None)
        assert source.frame_rate == 10
        assert numbers(source.frames()) == list(range(20))


def test_a_dropped_connection_gives_its_frames_and_then_an_error(tmp_path):
    with serve(encode(tmp_path / "live.ts", numbered_images(20)).read_bytes()) as url:
        frames, _ = read_until_error(open_sources(url)[0], "stopped after frame 20")
    assert numbers(frames) == list(range(20))


def test_a_stream_that_falls_silent_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(video_reader, "STREAM_TIMEOUT_SECONDS", 1.0)
    # Longer than the five seconds that FFmpeg probes before it gives the first frame.
    body = encode(tmp_path / "live.ts", np.repeat(numbered_images(30), 3, axis=0)).read_bytes()
    with serve(body, hang_up=False) as url:
        frames, error = read_until_error(open_sources(url)[0], "no data for 1 s")
    assert len(frames) >= 88
    assert "secret" not in "".join(traceback.format_exception(error))


def test_a_refused_stream_does_not_show_its_password():
    with serve(b"", "403 Forbidden") as url:
        _, error = read_until_error(open_sources(url)[0], r"^http://127\.0\.0\.1:\d+: .*403")
    assert "secret" not in "".join(traceback.format_exception(error))
