"""Writes a zip file whose bytes depend only on its entries."""

import stat
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

UNIX = 3


class Entry(NamedTuple):
    name: str
    content: bytes
    mode: int = 0o644


def write(path: Path, entries: list[Entry]) -> None:
    with ZipFile(path, "w") as archive:
        for entry in entries:
            info = ZipInfo(entry.name)
            info.create_system = UNIX
            # pip makes a file executable only if the mode also says that it is a regular one.
            info.external_attr = (stat.S_IFREG | entry.mode) << 16
            archive.writestr(info, entry.content, ZIP_DEFLATED)
