"""The systems that a release has a binary for."""

import platform
import sys
import sysconfig
from dataclasses import dataclass, replace

from project import NAME

# The oldest that Rust's standard library runs on.
GLIBC = "2.17"
MACOS = "11.0"


@dataclass(frozen=True)
class Target:
    # As os-maven-plugin and protoc spell it.
    classifier: str
    triple: str
    wheel_platform: str

    @property
    def is_windows(self) -> bool:
        return "windows" in self.triple

    @property
    def executable(self) -> str:
        return f"{NAME}.exe" if self.is_windows else NAME

    @property
    def zig_triple(self) -> str:
        return f"{self.triple}.{GLIBC}" if "linux" in self.triple else self.triple


_manylinux = "manylinux_" + GLIBC.replace(".", "_")
_macosx = "macosx_" + MACOS.replace(".", "_")

TARGETS = {
    target.classifier: target
    for target in [
        Target("linux-x86_64", "x86_64-unknown-linux-gnu", f"{_manylinux}_x86_64"),
        Target("linux-aarch_64", "aarch64-unknown-linux-gnu", f"{_manylinux}_aarch64"),
        Target("osx-x86_64", "x86_64-apple-darwin", f"{_macosx}_x86_64"),
        Target("osx-aarch_64", "aarch64-apple-darwin", f"{_macosx}_arm64"),
        # Unlike `-gnu`, this needs nothing of MinGW's binutils.
        Target("windows-x86_64", "x86_64-pc-windows-gnullvm", "win_amd64"),
    ]
}


def host() -> Target:
    """The target of a binary that was built for this computer."""
    system = {"darwin": "osx", "win32": "windows"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    processor = {"amd64": "x86_64", "arm64": "aarch_64", "aarch64": "aarch_64"}.get(machine, machine)
    target = TARGETS.get(f"{system}-{processor}")
    if target is None:
        sys.exit(f"There is no release for {system}-{processor}. The targets are: {', '.join(TARGETS)}")
    if system != "linux":
        return target
    # Such a binary may need this computer's glibc, so its wheel must not claim an older one.
    return replace(target, wheel_platform=sysconfig.get_platform().replace("-", "_"))
