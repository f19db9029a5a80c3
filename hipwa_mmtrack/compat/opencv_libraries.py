"""opencv-python, which mmengine requires, needs system libraries that slim images lack."""

import re
from collections.abc import Iterator
from contextlib import contextmanager


class MissingLibraryError(ImportError):
    """The message gives the command that fixes it."""


@contextmanager
def explaining_missing_libraries() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        library = re.match(r"lib(GL|glib-2\.0|gthread-2\.0|xcb)\.so[.\d]*", str(error))
        if library is None:
            raise
        raise MissingLibraryError(
            f"OpenCV needs {library[0]}. On Debian or Ubuntu, run as root: "
            "apt-get update && apt-get install -y libgl1 libglib2.0-0"
        ) from error
