"""A Maven repository in a folder: the binaries by classifier, as protoc's are, and the plugins."""

import hashlib
import shutil
from datetime import UTC, datetime
from pathlib import Path
from xml.sax.saxutils import escape

from project import CHECKOUT, DESCRIPTION, GROUP, NAME, VERSION
from targets import Target
from tools import run

CHECKSUMS = ["md5", "sha1", "sha256", "sha512"]

POM = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>{GROUP}</groupId>
  <artifactId>{NAME}</artifactId>
  <version>{VERSION}</version>
  <packaging>pom</packaging>
  <name>{NAME}</name>
  <description>{escape(DESCRIPTION)}</description>
</project>
"""

METADATA = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<metadata>
  <groupId>{GROUP}</groupId>
  <artifactId>{NAME}</artifactId>
  <versioning>
    <latest>{VERSION}</latest>
    <release>{VERSION}</release>
    <versions>
      <version>{VERSION}</version>
    </versions>
    <lastUpdated>{datetime.now(UTC):%Y%m%d%H%M%S}</lastUpdated>
  </versioning>
</metadata>
"""


def write(repository: Path, binaries: dict[Target, Path]) -> None:
    artifact = repository.joinpath(*GROUP.split("."), NAME)
    version = artifact / VERSION
    version.mkdir(parents=True)
    (artifact / "maven-metadata.xml").write_text(METADATA, "utf-8")
    (version / f"{NAME}-{VERSION}.pom").write_text(POM, "utf-8")
    for target, binary in binaries.items():
        shutil.copyfile(binary, version / f"{NAME}-{VERSION}-{target.classifier}.exe")
    run(CHECKOUT / "plugins/publish", repository)
    write_checksums(repository)


def write_checksums(repository: Path) -> None:
    for file in sorted(repository.rglob("*")):
        if file.is_file() and file.suffix[1:] not in CHECKSUMS:
            content = file.read_bytes()
            for algorithm in CHECKSUMS:
                digest = hashlib.new(algorithm, content, usedforsecurity=False)
                Path(f"{file}.{algorithm}").write_text(digest.hexdigest())
