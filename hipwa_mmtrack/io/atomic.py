"""Outputs that take their name only once they are valid."""

from pathlib import Path

from hipwa_mmtrack.errors import InputError


class PartialFile:
    """Name an output `<path>.partial` while it is being written frame by frame."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.partial_path = self.path.with_name(f"{self.path.name}.partial")

    def finish(self, error: BaseException | None) -> None:
        """Give the closed file its name, if `error` leaves it valid up to its last frame.

        An interrupt does, and so does an `InputError` such as a truncated source. After any other
        failure, such as a full disk, the name still says that the file is partial.
        """
        if error is None or isinstance(error, KeyboardInterrupt | InputError):
            self.partial_path.replace(self.path)
