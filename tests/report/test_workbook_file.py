"""The writer under the system's limits, each in a process of its own."""

import subprocess
import sys

import pytest
from python_calamine import CalamineWorkbook

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")

WRITE = """
import resource, sys
from pathlib import Path
import pyarrow as pa
from amscluster.report.workbook.file import write_sheets
from amscluster.report.workbook.sheets import Column, Sheet

limit, most, sheets, rows = getattr(resource, sys.argv[2]), *map(int, sys.argv[3:])
resource.setrlimit(limit, (most, resource.getrlimit(limit)[1]))
content = [Column("a", "a", "text", 9)], [pa.table({"a": ["字" * 500] * rows})], rows
try:
    write_sheets([Sheet(f"s{n}", *content) for n in range(sheets)], Path(sys.argv[1]))
except OSError as error:
    print(error)
"""


def write(*arguments):
    command = [sys.executable, "-c", WRITE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_more_sheets_than_open_files(tmp_path):
    assert not write(tmp_path / "a.xlsx", "RLIMIT_NOFILE", 64, 100, 1)
    assert len(CalamineWorkbook.from_path(tmp_path / "a.xlsx").sheet_names) == 100


def test_no_room_for_temporary_files(tmp_path):
    assert "full?" in write(tmp_path / "a.xlsx", "RLIMIT_FSIZE", 100_000, 1, 1000)
    assert not list(tmp_path.iterdir())
