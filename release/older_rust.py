"""A compiler for testing other systems' binaries where rustup cannot download their standard library.

A standard library builds only with its own compiler, so this takes the newest pair that conda-forge
has. Its binaries show that slotwise's code works on a system. They are not for publishing.
"""

import json
import shutil
import sys
from functools import cache
from pathlib import Path

from tools import WORK, run

VERSION = "1.96.0"

# smallvec uses the allocator API, and has three impls for `Box` that only Rust 1.100 allows.
# slotwise uses none of the three.
SMALLVEC_EDITS = [
    ("lib.rs", "#![cfg_attr(docsrs,", "#![feature(allocator_api)]\n#![cfg_attr(docsrs,"),
    ("lib.rs", "Box<[Item], Heap> { self.into() }", "Box<[Item], Heap> { self.into_vec().into_boxed_slice() }"),
    (
        "comparisons.rs",
        "implementation!([BoxHeap: Allocator] for Box<",
        "#[cfg(false)] implementation!([BoxHeap: Allocator] for Box<",
    ),
    ("conversions.rs", "\n    for Box<[Item], Heap>\n{", "\n    for Box<[Item], Heap>\n{ #![cfg(false)]"),
]


@cache
def install() -> tuple[Path, list[str], dict[str, str]]:
    """Gives the folder of its programs, and the options and variables that its Cargo needs."""
    prefix = WORK / f"rust-{VERSION}"
    if not (prefix / "bin/rustc").exists():
        host = run("rustc", "--print=host-tuple", capture=True).strip()
        packages = [f"{name}={VERSION}" for name in ["rust", "rust-src", f"rust-std-{host}"]]
        create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--channel=conda-forge"]
        run(*create, f"--prefix={prefix}", *packages, advice="--older-rust needs micromamba.")
    options = ["-Zbuild-std", "--ignore-rust-version", f"--config=paths=['{backport_smallvec()}']"]
    # `cargo run` and `cargo test` leave their own Cargo in the environment.
    return prefix / "bin", options, {"RUSTC_BOOTSTRAP": "1", "CARGO": str(prefix / "bin/cargo")}


def backport_smallvec() -> Path:
    packages = json.loads(run("cargo", "metadata", "--locked", "--format-version=1", capture=True))["packages"]
    package = next(it for it in packages if it["name"] == "smallvec" and it["version"].startswith("2."))
    original = Path(package["manifest_path"]).parent
    copy = WORK / original.name
    if not copy.exists():
        draft = shutil.copytree(original, WORK / "smallvec-draft", dirs_exist_ok=True)
        for name, old, new in SMALLVEC_EDITS:
            file = draft / "src" / name
            text = file.read_text("utf-8")
            if old not in text:
                sys.exit(f"{original.name} has no `{old}` in {name}. Update SMALLVEC_EDITS in {__file__}.")
            file.write_text(text.replace(old, new), "utf-8")
        draft.rename(copy)
    return copy
