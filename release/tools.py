"""Runs other programs, and says what to do if one is missing or fails."""

import shlex
import subprocess
import sys
from pathlib import Path

from project import CHECKOUT

# Tools and build files. Nothing is installed outside it, except by `rustup target add`.
WORK = CHECKOUT / "target/cross"


def run(*command: str | Path, env: dict[str, str] | None = None, advice: str = "", capture: bool = False) -> str:
    """Gives what the command prints, if that is to be captured."""
    try:
        stdout = subprocess.PIPE if capture else None
        return subprocess.run(command, cwd=CHECKOUT, env=env, check=True, stdout=stdout, text=True).stdout or ""
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}. {advice}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"`{shlex.join(map(str, command))}` exited with {error.returncode}. {advice}")
