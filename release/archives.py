"""An archive for each system, with the binary and the manual, and one file of their checksums."""

import gzip
import hashlib
import io
import tarfile
from pathlib import Path

import zips
from project import CHECKOUT, NAME, VERSION
from targets import Target
from zips import Entry

CHECKSUMS = "SHA256SUMS"
MANUAL = ["README.md", "CHANGELOG.md", "docs/*", "rules/*"]

# The first day that a zip file can state. GNU tar warns of a time of zero.
JANUARY_1980 = 315_532_800


def write(folder: Path, binaries: dict[Target, Path]) -> None:
    folder.mkdir(parents=True)
    pages = sorted(page for pattern in MANUAL for page in CHECKOUT.glob(pattern) if page.is_file())
    checksums = []
    for target, binary in binaries.items():
        top = f"{NAME}-{VERSION}-{target.classifier}"
        entries = [Entry(f"{top}/{target.executable}", binary.read_bytes(), 0o755)]
        entries += [Entry(f"{top}/{page.relative_to(CHECKOUT).as_posix()}", page.read_bytes()) for page in pages]
        name, pack = (f"{top}.zip", zips.write) if target.is_windows else (f"{top}.tar.gz", write_tar)
        pack(folder / name, entries)
        checksums.append(f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}\n")
    (folder / CHECKSUMS).write_text("".join(checksums), newline="\n")


def write_tar(path: Path, entries: list[Entry]) -> None:
    with gzip.GzipFile(path, "w", compresslevel=6, mtime=0) as file, tarfile.open(fileobj=file, mode="w") as archive:
        for entry in entries:
            info = tarfile.TarInfo(entry.name)
            info.size, info.mode, info.mtime = len(entry.content), entry.mode, JANUARY_1980
            archive.addfile(info, io.BytesIO(entry.content))
