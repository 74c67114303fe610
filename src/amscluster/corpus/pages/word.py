"""Reading Word files, as the HTML of their headings, paragraphs and tables."""

import re
import zipfile
from pathlib import Path

from amscluster.corpus import limits
from amscluster.util.errors import InputError

_STYLES = "p[style-name='Title'] => h1:fresh"


def word_as_html(path: Path) -> str:
    """The body of a .docx file, with tracked changes accepted and without its pictures."""
    import mammoth

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        limits.check_packing(path.stat().st_size, unpacked, path)
        limits.check_loaded(unpacked, path, "several files")
        with path.open("rb") as file:
            converted = mammoth.convert_to_html(
                file,
                style_map=_STYLES,
                include_embedded_style_map=False,
                convert_image=lambda _: [],
            )
    except InputError:
        raise
    except Exception as error:  # mammoth has no errors of its own, and lets its parsers' through
        raise InputError(
            f"{path} cannot be read as a Word file ({error}). Save it again as .docx, with no "
            "password."
        ) from error
    # People seldom give a heading its style. They make it bold.
    return re.sub(r"<p><strong>([^<。]{4,120})</strong></p>", r"<h4>\1</h4>", converted.value)
