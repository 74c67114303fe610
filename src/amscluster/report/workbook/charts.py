"""The charts of the first sheet, which draw on its own cells and on those of the days' sheet."""

import numpy as np
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from amscluster.report.palette import RULE, colour
from amscluster.report.workbook.sheets import Chart, Sheet
from amscluster.report.workbook.wording import Say
from amscluster.run.results.timeline import usual_span

CHARTED = 12  # the most topics in a chart; the palette has as many colours
_FONT = {"size": 8}
_COUNTS = {
    "num_font": _FONT,
    "num_format": "#,##0",
    "line": {"none": True},
    "major_gridlines": {"visible": True, "line": {"color": RULE}},
}


def sizes_chart(overview: Sheet, rows: dict[int, int], suffix: str, say: Say) -> Chart:
    """A bar for each topic. `rows` has each one's row among the overview's, by its id."""
    names = [column.name for column in overview.columns]

    def cells(column: str) -> str:
        first, place = overview.header_row + 1, names.index(column)
        found = (xl_rowcol_to_cell(first + row, place, True, True) for row in rows.values())
        return f"=({','.join(f'{quote_sheetname(overview.name)}!{cell}' for cell in found)})"

    series = {
        "name": say("Documents"),
        "categories": cells("Topic"),
        "values": cells("Documents"),
        "points": [{"fill": {"color": colour(id)}} for id in rows],
        "data_labels": {"value": True, "font": _FONT},
        "gap": 40,
    }
    topics = {"reverse": True, "num_font": _FONT, "interval_unit": 1}
    counts = {"visible": False, "major_gridlines": {"visible": False}, "min": 0}
    return Chart(say("Documents by topic") + suffix, {"type": "bar"}, [series], counts, topics, 460)


def days_chart(
    sheet: Sheet, days: np.ndarray, dates: np.ndarray, places: dict[int, int], title: str
) -> Chart:
    """A stack of topics for each of the sheet's `days`, but for the stray ones among `dates`.

    `places` has each topic's column in the sheet, by its id.
    """
    start, end = usual_span(dates)
    first, last = (np.flatnonzero((start <= days) & (days <= end))[[0, -1]] + 1).tolist()
    series = [
        {
            "name": [sheet.name, 0, place],
            "categories": [sheet.name, first, 0, last, 0],
            "values": [sheet.name, first, place, last, place],
            "fill": {"color": colour(id)},
            "gap": 10,
        }
        for id, place in places.items()
    ]
    axis = {"date_axis": True, "num_format": "yyyy-mm-dd", "num_font": _FONT | {"rotation": -45}}
    return Chart(title, {"type": "column", "subtype": "stacked"}, series, axis, _COUNTS, 760)
