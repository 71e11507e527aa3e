"""What is released. Cargo.toml has the version, and coordinates.properties the Maven group."""

import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent

_package = tomllib.loads((CHECKOUT / "Cargo.toml").read_text("utf-8"))["package"]
_lines = (CHECKOUT / "release/coordinates.properties").read_text("utf-8").splitlines()

NAME: str = _package["name"]
VERSION: str = _package["version"]
DESCRIPTION: str = _package["description"]
GROUP: str = next(line.removeprefix("group=").strip() for line in _lines if line.startswith("group="))
