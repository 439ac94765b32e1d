"""The visible sheets of a workbook, as text."""

import re
from io import BytesIO
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from anlam.readers.files import Unreadable, open_office

MAX_CELLS = 15_000_000
CELL_COLUMN = re.compile(rb' r="([A-Z]+)\d')
ROW_NUMBER = re.compile(rb' r="[A-Z]*(\d+)"')


def read_sheets(content: bytes, suffix: str) -> dict[str, list[list[str]]]:
    if suffix != ".xls":
        _check_extent(open_office(content))
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        return {
            sheet.name: _rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False))
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except CalamineError as error:
        raise Unreadable(f"is not a workbook that can be opened ({error})") from None


def _rows(sheet: CalamineSheet) -> list[list[str]]:
    """Each ends at its last value, so that one far cell does not widen them all."""
    rows, margin = [], [""] * (sheet.start[1] if sheet.start else 0)
    for row in sheet.iter_rows() if sheet.start else ():
        width = 0 if row.count("") == len(row) else next(at for at in range(len(row), 0, -1) if row[at - 1] != "")
        rows.append([*margin, *map(_as_text, row[:width])] if width else [])
    return rows


def _as_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _check_extent(archive: ZipFile) -> None:
    """A sheet is held as a full rectangle, so one stray cell far away would take all the memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            sheet = archive.read(name)
            width = max(map(_column_number, set(CELL_COLUMN.findall(sheet))), default=0)
            height = max(map(int, ROW_NUMBER.findall(sheet)), default=0)
            if width * height > MAX_CELLS:
                raise Unreadable(
                    f"a sheet spans {height:,} rows and {width:,} columns, past the limit of {MAX_CELLS:,} cells: "
                    "delete the rows and columns beyond the table"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
