"""Checks on a file that a command will write when its work is done."""

import os
from pathlib import Path

from spasm_hub.common.errors import SpasmError


def writable(path: Path, option: str) -> Path:
    """`path`, with its folder made. `option` is the one that named it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise SpasmError(f"{path} cannot be written. Give {option} another place.")
    return path
