"""A private temporary folder that does not outlive its command, since it holds copies of the user's files."""

import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ..protocol.fingerprints import digest

# Its input closes when we end, in whatever way. An orphaned kernel can still write for a moment.
JANITOR = """
import os, shutil, sys, time
sys.stdin.read()
for _ in range(3 * os.path.exists(sys.argv[1])):
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    time.sleep(2)
"""


@contextmanager
def scratch_folder(inside: str | None = None) -> Iterator[Path]:
    """A process of its own removes it after kill -9. If that is killed too, the next command here does."""
    home, prefix = Path(inside or tempfile.gettempdir()), f"swarmlib-{digest(platform.node().encode())[:6]}-"
    for mark in home.glob(f"{prefix}*/.taken"):
        with suppress(OSError):  # it is in use, or another user's
            with FileLock(mark.with_name(".lock"), blocking=False):
                mark.unlink()
            shutil.rmtree(mark.parent)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=home)).absolute()
    command = [sys.executable, "-I", "-S", "-c", JANITOR, str(folder)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True):
        try:
            with FileLock(folder / ".lock"):
                (folder / ".taken").touch()
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
