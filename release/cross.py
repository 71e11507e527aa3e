"""Compiles the binary for other systems, with Zig as the linker and C compiler."""

import os
import sys
from pathlib import Path

import older_rust
from project import CHECKOUT
from targets import MACOS, Target
from tools import WORK, run


def compile_all(targets: list[Target], allow_older_rust: bool) -> dict[Target, Path]:
    lacking = [target for target in targets if not has_standard_library(target)]
    if lacking and not allow_older_rust:
        advice = "Where rustup cannot download, --older-rust makes binaries for tests."
        run("rustup", "target", "add", *(target.triple for target in lacking), advice=advice)
        lacking = []
    path = [install_zig(), os.environ["PATH"]]
    binaries = {}
    for target in targets:
        if target in lacking:
            print(f"== {target.classifier}, with Rust {older_rust.VERSION}: for tests only", flush=True)
            programs, options, variables = older_rust.install()
            binaries[target] = zigbuild(target, WORK / "older-build", [programs, *path], options, variables)
        else:
            print(f"== {target.classifier}", flush=True)
            binaries[target] = zigbuild(target, WORK / "build", path, [], {})
    return binaries


def has_standard_library(target: Target) -> bool:
    advice = "Install Rust with rustup."
    folder = run("rustc", "--print=target-libdir", f"--target={target.triple}", advice=advice, capture=True)
    return Path(folder.strip()).is_dir()


def install_zig() -> Path:
    """Gives the folder of `cargo-zigbuild`, and of the Python in which that finds Zig."""
    programs = WORK / "tools/bin"
    if not (programs / "pip").exists():
        run(sys.executable, "-m", "venv", programs.parent, advice="On Debian, install python3-venv.")
    run(programs / "pip", "install", "--quiet", "--requirement", CHECKOUT / "release/requirements.txt")
    return programs


def zigbuild(
    target: Target, folder: Path, path: list[str | Path], options: list[str], variables: dict[str, str]
) -> Path:
    env = os.environ | variables | {"PATH": os.pathsep.join(map(str, path)), "MACOSX_DEPLOYMENT_TARGET": MACOS}
    places = [f"--target={target.zig_triple}", f"--target-dir={folder}"]
    run("cargo-zigbuild", "zigbuild", "--release", "--locked", *places, *options, env=env)
    return folder / target.triple / "release" / target.executable
