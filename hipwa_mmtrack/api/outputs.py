"""Writing a tracked source to its result file and its video."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

from hipwa_mmtrack.api.loop import TrackedFrame
from hipwa_mmtrack.io.interpolation import fill_gaps
from hipwa_mmtrack.io.prefetch import in_background
from hipwa_mmtrack.io.results import ResultWriter
from hipwa_mmtrack.io.video_writer import VideoWriter
from hipwa_mmtrack.tracks import Tracks
from hipwa_mmtrack.visualization.drawing import draw_regions, draw_tracks

_FRAMES_BEHIND = 4


def write_outputs(
    frames: Iterable[TrackedFrame],
    results: ResultWriter,
    video: VideoWriter | None = None,
    class_names: Sequence[str] = (),
    show_regions: bool = False,
    interpolate: bool = False,
) -> None:
    """Write each frame as it comes. Drawing and encoding run while the next is tracked.

    Args:
        interpolate: Fill the tracks' short gaps in the result file.
    """

    def draw(frame: TrackedFrame) -> None:
        assert video is not None and frame.image is not None
        image = frame.image
        if show_regions and frame.regions is not None:
            image = draw_regions(image, *frame.regions)
        video.write(draw_tracks(image, frame.tracks.estimates, class_names), frame.timestamp)

    with ExitStack() as stack:
        stack.enter_context(results)
        if video is not None:
            stack.enter_context(video)
            submit = stack.enter_context(in_background(draw, _FRAMES_BEHIND))

        def shown() -> Iterator[tuple[int, float, Tracks]]:
            for frame in frames:
                yield frame.index, frame.timestamp, frame.tracks.estimates
                if video is not None:
                    submit(frame)

        for index, _, tracks in fill_gaps(shown()) if interpolate else shown():
            results.write(index, tracks)
