"""A Python wheel for each system. It holds no Python: pip puts the binary itself on the PATH."""

import base64
import hashlib
from pathlib import Path

import zips
from project import CHECKOUT, DESCRIPTION, NAME, VERSION
from targets import Target
from zips import Entry

# Cargo's `1.0.0-rc.1` is Python's `1.0.0rc.1`. A dash separates the parts of a wheel's name.
PYTHON_VERSION = VERSION.replace("-", "")


def write(folder: Path, binaries: dict[Target, Path]) -> None:
    folder.mkdir(parents=True)
    stem = f"{NAME}-{PYTHON_VERSION}"
    for target, binary in binaries.items():
        tag = f"py3-none-{target.wheel_platform}"
        wheel = f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: {tag}\n"
        entries = [
            Entry(f"{stem}.data/scripts/{target.executable}", binary.read_bytes(), 0o755),
            Entry(f"{stem}.dist-info/METADATA", metadata().encode()),
            Entry(f"{stem}.dist-info/WHEEL", wheel.encode()),
        ]
        zips.write(folder / f"{stem}-{tag}.whl", [*entries, record(f"{stem}.dist-info/RECORD", entries)])


def metadata() -> str:
    return f"""\
Metadata-Version: 2.4
Name: {NAME}
Version: {PYTHON_VERSION}
Summary: {DESCRIPTION}
Description-Content-Type: text/markdown

{(CHECKOUT / "README.md").read_text("utf-8")}"""


def record(name: str, entries: list[Entry]) -> Entry:
    def row(entry: Entry) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(entry.content).digest()).rstrip(b"=")
        return f"{entry.name},sha256={digest.decode()},{len(entry.content)}\n"

    return Entry(name, "".join([*map(row, entries), f"{name},,\n"]).encode())
