"""Files that the user adds from the page. They are read as `amscluster update` reads them."""

import re
from collections.abc import Sequence
from pathlib import Path

from werkzeug.datastructures import FileStorage

from amscluster.corpus.limits import MAX_LOADED_BYTES
from amscluster.util.errors import InputError

MAX_UPLOAD_BYTES = MAX_LOADED_BYTES
_LONGEST_NAME = 255  # bytes
# Paths, and what Windows takes for a device, a stream or another file's name.
_NO_FILE_NAME = re.compile(r"(?i)[\x00-\x1f/\\:]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)")


def save_uploads(files: Sequence[FileStorage], folder: Path) -> Path:
    """Save the files in a new folder. Give the path of the only one, or else the folder.

    They keep their names, which may hold their documents' ids and dates.
    """
    names = [file.filename or "" for file in files]
    if not names or not all(names):
        raise InputError("Choose a file to add.")
    for name in names:
        if _NO_FILE_NAME.search(name) or len(name.encode()) > _LONGEST_NAME:
            raise InputError(f"{name[:100]!r} cannot be a file's name. Rename it.")
    if len({name.casefold() for name in names}) < len(names):
        raise InputError("Two of these files have the same name. Add them one at a time.")
    folder.mkdir()
    for file, name in zip(files, names, strict=True):
        file.save(folder / name)
    return folder if names[1:] else folder / names[0]
