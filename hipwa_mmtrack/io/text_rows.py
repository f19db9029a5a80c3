"""Read a text table of numbers, keeping each row's line so that a message can name it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hipwa_mmtrack.errors import InputError

Converters = dict[int | str, Callable[[str], float]]

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Rows:
    """A file's numbers.

    Attributes:
        path: the file.
        values: (N, columns) finite floats, in the file's order.
        lines: (N,) each row's line, counted from 1.
        header: the lower-case fields of the line above the rows; empty if there is none.
        header_line: that line's number.
    """

    path: Path
    values: np.ndarray
    lines: np.ndarray
    header: list[str]
    header_line: int

    def refuse(self, bad: np.ndarray, cause: str) -> None:
        """Raise for the first row where `bad` (N,) is true. `{2}` in `cause` is its third value."""
        if bad.any():
            row = bad.argmax()
            values = (f"{value:.12g}" for value in self.values[row])
            raise InputError(f"{self.path}, line {self.lines[row]}: {cause.format(*values)}")


def split_words(line: str) -> list[str]:
    """Split a line at any of the separators."""
    return re.findall(r'[^\s,;"]+', line)


def is_title(line: str) -> bool:
    """Whether a line is a title or header. A damaged row is not one: it must be reported."""
    words = split_words(line)
    numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
    return numbers < min(4, len(words))


def read_rows(path: Path | str, widths: range, converters: Converters | None = None) -> Rows:
    """Read rows separated by commas, semicolons, tabs or spaces, below any title and header.

    Args:
        path: the file.
        widths: the numbers of columns that the format allows.
        converters: for each column that holds words, what turns one into a number.
    """
    path = Path(path)
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    # Spreadsheets pad rows, and fill blank ones, with separators.
    lines = [line.rstrip(",; \t") for line in text.split("\n")]
    filled = [index for index, line in enumerate(lines) if line and line[0] != "#"]
    start = next((at for at, index in enumerate(filled) if not is_title(lines[index])), len(filled))
    header_line = filled[start - 1] + 1 if start else 0
    header = lines[header_line - 1].lower() if start else ""
    body = [lines[index] for index in filled[start:]]
    numbers = np.array(filled[start:], dtype=int) + 1
    if not body:
        if header and "frame" not in header:
            raise InputError(f"{path}, line {filled[0] + 1}: expected rows of numbers in UTF-8")
        return Rows(path, np.empty((0, widths[0])), numbers, [], 0)

    separator = next((mark for mark in ";,\t" if mark in body[0]), None)
    if separator == ";" and not any("." in line for line in body):
        body = [line.replace(",", ".") for line in body]
    try:
        values = np.loadtxt(
            body, delimiter=separator, quotechar='"', converters=converters, ndmin=2
        )
    except ValueError as error:
        row, cause = _find_fault([line.split(separator) for line in body], converters or {})
        raise InputError(f"{path}, line {numbers[row]}: {cause}") from error

    names = [name.strip('" ') for name in header.split(separator)]
    rows = Rows(path, values, numbers, names, header_line)
    width = values.shape[1]
    rows.refuse(
        np.array([width not in widths]), f"{width} columns; expected {widths[0]} to {widths[-1]}"
    )
    rows.refuse(np.isfinite(values).sum(axis=1) < width, "a value is NaN or infinite")
    return rows


def _find_fault(table: list[list[str]], converters: Converters) -> tuple[int, str]:
    """The first row that NumPy could not read, and why."""
    for row, fields in enumerate(table):
        for column, field in enumerate(field.strip('" ') for field in fields):
            if column in converters:
                try:
                    converters[column](field)
                except ValueError as error:
                    return row, str(error)
            elif not _NUMBER.fullmatch(field.strip()):
                return row, f"column {column + 1} is {field[:40]!r}, not a number"
        if len(fields) != len(table[0]):
            return row, f"{len(fields)} columns, but the first row has {len(table[0])}"
    return 0, "the rows from here on are not a table of plain numbers"
