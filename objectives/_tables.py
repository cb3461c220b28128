"""Find the table of flows in a file, by the names of its columns."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from pyarrow import parquet

from ._checks import check_size

# The caller's name for each column, or None for the usual ones.
Names = Mapping[str, str | None]

USUAL = {
    "site": r"(site|station|gauge|gage)( ?(id|no|number))?",
    "date": r"date|date ?time|time",
    # The USGS's parameter 00060 is discharge.
    "obs": r"(q ?)?obs|observed( flow)?|(stream)?flow|discharge|q"
    r"|(\d+ )?00060 (\d{5}|mean)",
    "sim": r"(q ?)?sim|(simulated|predicted|modell?ed)( flow)?",
}
SEPARATORS = ",;\t|"
HEADER_ROWS = 10_000  # a USGS file has a few lines of comment for each site


def _plain(name: Any) -> str:
    return " ".join(re.sub('[_#\ufeff"]', " ", str(name)).lower().split())


def _matches(header: Iterable[Any], role: str, name: str | None) -> list[int]:
    cells = [_plain(cell) for cell in header]
    exact = [i for i, cell in enumerate(cells) if cell == _plain(name or role)]
    if exact or name is not None:
        return exact
    usual = rf"({USUAL[role]})( ?[(\[].*[)\]])?"  # perhaps with a unit
    return [i for i, cell in enumerate(cells) if re.fullmatch(usual, cell)]


def _is_header(cells: list[Any], names: Names) -> bool:
    return all(_matches(cells, role, names[role]) for role in ("date", "obs"))


def _no_header(names: Names, rows: list[list[Any]]) -> ValueError:
    needed = ["date", "obs"]
    lacking = [r for r in needed if not any(_matches(x, r, names[r]) for x in rows)]
    options = " and ".join(f"`{role}=`" for role in lacking or needed)
    return ValueError(
        "Found no header that names both the dates and the flows. The file begins "
        f"{str(rows)[:300]}. Give the name that it uses with {options}."
    )


def _select(
    header: list[Any], body: pd.DataFrame, names: Names
) -> dict[str, pd.Series]:
    columns = {}
    for role, name in names.items():
        found = _matches(header, role, name)
        if len(found) > 1:
            raise ValueError(
                f"Several columns could be {role!r}: {[header[i] for i in found]}. "
                f"Choose one with `{role}=`, giving it a name of its own if need be."
            )
        if found:
            columns[role] = body.iloc[:, found[0]].rename(header[found[0]])
        elif name is not None:
            raise ValueError(f"`{role}` is {name!r}, but the columns are {header}.")
    return columns


def _below_header(
    header: list[Any], body: pd.DataFrame, names: Names
) -> dict[str, pd.Series]:
    """Take the columns from a grid of cells, passing over what is not a record."""
    blank = body.isna() | (body == "")
    beyond = ~blank.iloc[:, len(header) :].all(axis=1)
    if beyond.any():
        raise ValueError(
            f"Row {beyond.idxmax()} has more values than the header has names. If "
            "its numbers hold commas, save the file with semicolons or quotes."
        )
    # Files that were joined end to end repeat their header.
    repeats = (body.to_numpy()[:, : len(header)] == header).all(axis=1)
    columns = _select(header, body[~blank.all(axis=1) & ~repeats], names)
    # A first row with no date and no flow, such as ",,m3/s", gives the units.
    first = [
        str(x) for role in columns.keys() - {"site"} for x in columns[role].iloc[:1]
    ]
    units = not any(re.match(r"\W*\d|[A-Za-z]+\W+\d+\W+\d", cell) for cell in first)
    return {role: column.iloc[int(units) :] for role, column in columns.items()}


def from_text(path: Path, names: Names, encoding: str) -> tuple[list[dict], str]:
    """Return the columns of each table in the file, and the decimal marks possible."""
    try:
        lines = path.read_text(encoding=encoding).split("\n")
    except UnicodeError as error:
        raise ValueError(
            f"The file is not {encoding} text ({error}). Pass its `encoding`, such as "
            "'cp1252' or 'utf-16'."
        ) from None
    header = _find_header(lines, names)
    if header is None:
        start = [line for line in lines[:HEADER_ROWS] if line[:1] not in "#"][:3]
        raise _no_header(names, [re.split(f"[{SEPARATORS}]", x) for x in start])
    first, separator = header
    # A USGS file starts a new table, with its own names, for each site.
    usgs = _plain(lines[first]).startswith("agency cd") and separator == "\t"
    starts = [first]
    if usgs:
        starts = [i for i, x in enumerate(lines) if _plain(x[:11]).startswith("agency")]
    tables = [
        _read_lines(lines[start:stop], start + 1, separator, names)
        for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]
    # Where commas separate the cells, 1.234 has decimals, unless numbers hold commas.
    flows = (t[role] for t in tables for role in ("obs", "sim") if role in t)
    point = separator == "," and not any("," in "".join(x.dropna()) for x in flows)
    return tables, "." if usgs or point else ".,"


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _find_header(lines: list[str], names: Names) -> tuple[int, str] | None:
    # Comments are tried last: NumPy writes its header as one.
    for i, line in sorted(
        enumerate(lines[:HEADER_ROWS]), key=lambda x: x[1][:1] == "#"
    ):
        for separator in SEPARATORS:
            if separator in line and _is_header(
                _split(line[:100_000], separator), names
            ):
                return i, separator
    return None


def _read_lines(
    lines: list[str], first_row: int, separator: str, names: Names
) -> dict[str, pd.Series]:
    header = _split(lines[0], separator)
    if not _is_header(header, names):
        raise _no_header(names, [header])
    # Comments, and the USGS's line of field widths, are blanked to keep row numbers.
    skip = re.compile(r"#([-#\s]|$)|\d+s\t\d+[sdn]\t|\s*$")
    records = ["" if skip.match(line) else line for line in lines[1:]]
    width = 1 + max(line.count(separator) for line in lines)
    body = pd.read_csv(
        io.StringIO("\n".join([separator * (width - 1), *records])),
        sep=separator,
        names=range(width),
        dtype=object,
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return _below_header(header, body.set_axis(body.index + first_row), names)


def from_excel(path: Path, names: Names, sheet: str | None) -> dict[str, pd.Series]:
    options = {"header": None, "dtype": object, "keep_default_na": False}
    sheets = pd.read_excel(path, None if sheet is None else [sheet], **options)
    found = {}
    for title, grid in sheets.items():
        for i, *cells in grid.head(HEADER_ROWS).itertuples():
            if _is_header(cells, names):
                found[title] = cells, grid[i + 1 :].set_axis(grid.index[i + 1 :] + 1)
                break
    if not found:
        raise _no_header(names, next(iter(sheets.values())).head(3).to_numpy().tolist())
    if len(found) > 1:
        raise ValueError(f"The sheets {list(found)} all hold flows. Choose a `sheet`.")
    ((header, body),) = found.values()
    return _below_header(header, body, names)


def from_parquet(path: Path, names: Names) -> dict[str, pd.Series]:
    check_size("The file", parquet.read_metadata(path).num_rows)
    table = pd.read_parquet(path)
    table = table.reset_index(drop=table.index.names == [None], allow_duplicates=True)
    if not _is_header(header := list(table), names):
        raise _no_header(names, [header])
    return _select(header, table.set_axis(table.index + 1), names)
