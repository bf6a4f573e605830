"""Make the pages of all the committed notebooks, without running them, in a folder for any static host."""

import sys
from pathlib import Path

import nbformat

from swarmlib.batch.index import publish, write_index
from swarmlib.paths import ROOT
from swarmlib.protocol.notebooks import shipped

out = Path(sys.argv[1] if sys.argv[1:] else "site")
for name, path in shipped().items():
    kept = ROOT / "figures" / name
    files = {file.relative_to(kept).as_posix(): file.read_bytes() for file in kept.rglob("*.*")}
    files = {"figures/" * file.endswith(".png") + file: content for file, content in files.items()}
    publish(out, name, nbformat.read(path, 4), files, coming=shipped())
write_index(out)
print(f"Open {out / 'index.html'}")
