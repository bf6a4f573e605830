"""`swarmlib assign`: label new rows by the model that `swarmlib cluster` saved."""

import json
from pathlib import Path
from typing import Any

from .cluster.auto import Groups
from .datasets import Dataset, labelled_csv, load
from .protocol.results import FORMAT_VERSION, read_record

MODEL = "model.json"


def saved(data: Dataset, groups: Groups) -> bytes:
    has_header = bool(data.table and data.table.layout.given)
    record = {"format_version": FORMAT_VERSION, "features": data.feature_names, "header": has_header}
    return json.dumps(record | groups.as_lists(), ensure_ascii=False).encode()


def assign(folder: Path, file: Path, out: Path, **reading: Any) -> str:
    """Write the labelled rows, and return a summary."""
    if not (folder / MODEL).is_file():
        raise ValueError(f"{folder} has no {MODEL}. Run swarmlib cluster with --out {folder} first.")
    try:
        record = read_record(folder, MODEL)
        groups, features = Groups.from_lists(record), record["features"]
    except (json.JSONDecodeError, KeyError, AttributeError) as error:
        raise ValueError(f"{folder / MODEL} is damaged: {error!r}.") from error
    data = load(file, features=features, **{"header": record["header"]} | reading)
    for wanted, found in zip(features, data.feature_names):
        if wanted.isdecimal() and found != wanted:  # it was taken for a position
            raise ValueError(f"{file.name} has no column {wanted!r}.")
    labels, outliers = groups.assign(data.X)
    content = labelled_csv(data, labels + 1, outliers)
    if out.exists() and out.read_bytes() != content:
        raise FileExistsError(f"{out} exists. Move it, or choose another name.")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(content)
    flagged = f"{outliers.sum()} of them unlike any cluster, as the column outlier shows"
    return "\n".join([*data.notes, f"Labelled {len(labels)} row(s), {flagged}.", f"Labels: {out}"])
