"""Executing a notebook through papermill, on a kernel that stays warm for the next one."""

import json
import logging
import math
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
import psutil
from jupyter_client import AsyncKernelClient, AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import run_sync

from ..protocol.markup import render
from ..protocol.notebooks import Notebook, marked, tagged
from ..protocol.published import code_departures
from ..protocol.results import PROGRESS, RECORD, SHARED_RUNS, as_json, manifest, read_record
from .scratch import scratch_folder

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
# Once frozen, the libraries' many objects no longer slow down each collection of garbage.
FORGET = """
import matplotlib.pyplot as plt; plt.close('all'); get_ipython().reset(new_session=True)
__import__('gc').get_freeze_count() or __import__('gc').freeze()
"""


class NotebookError(ValueError):
    """A notebook failed. The message is its own error."""


class _Client(AsyncKernelClient):
    """papermill opens a client for each notebook, and waits a fifth of a second for it. This one stays open."""

    ready = False

    def start_channels(self, *arguments: Any, **options: Any) -> None:
        if not self.ready:
            super().start_channels(*arguments, **options)

    async def wait_for_ready(self, timeout: float | None = None) -> None:  # type: ignore[override]
        if not self.ready:
            await super().wait_for_ready(timeout)
        self.ready = True


class _Manager(AsyncKernelManager):
    latest: Any = None

    def client(self, **kwargs: Any) -> Any:
        self.latest = self.latest or super().client(**kwargs)
        return self.latest


class Executor:
    """A kernel of this Python, in a scratch folder of its own. Imports and compiled code outlive a notebook.

    Use it from one thread at a time, as a context manager. With `progress`, the kernel's own bars are shown.
    """

    def __init__(
        self, one_thread: bool = False, shared_runs: Path | str | None = None, progress: bool = False
    ) -> None:
        self.environment = dict(os.environ) | (dict.fromkeys(THREAD_LIMITS, "1") if one_thread else {})
        self.environment[SHARED_RUNS] = self.shared_runs = str(shared_runs or "")
        self.stderr = sys.stderr if progress else None
        if progress:  # a log needs fewer updates than a terminal
            self.environment |= {PROGRESS: "1", "TQDM_MININTERVAL": "0.3" if sys.stderr.isatty() else "10"}
        self.folders = ExitStack()
        self.scratch = self.sockets = self.folders.enter_context(scratch_folder())
        if os.name == "posix" and len(os.fsencode(self.scratch)) > 90:  # a socket's path has about 104 bytes
            self.sockets = self.folders.enter_context(scratch_folder("/tmp"))
        self.manager: Any = None
        self.modules: dict[str, bytes] = {}

    def __enter__(self) -> "Executor":
        return self

    def __exit__(self, *_: object) -> None:
        with self.folders:
            self.stop()

    def run(
        self,
        notebook: Notebook,
        parameters: dict[str, Any],
        inputs: dict[str, bytes] | None = None,
        time_limit: float | None = None,
        on_cell: Callable[..., Any] | None = None,
        cancelled: Callable[[], bool] = lambda: False,
        exercises: bool = True,
    ) -> tuple[nbformat.NotebookNode, dict[str, bytes]]:
        """Execute a notebook, and return it with the files of its results folder.

        `inputs` are files that it finds by relative path. `cancelled` is polled, and ends the run.
        """
        source, output = self.scratch / "notebook.ipynb", self.scratch / "results"
        shutil.rmtree(output, ignore_errors=True)
        if notebook.modules != self.modules:  # a warm kernel would keep those that it has imported
            self.stop()
        self.modules = notebook.modules
        whole = json.loads(notebook.content)
        whole["cells"] = [
            c for c in whole["cells"] if exercises or not tagged(c, "exercise", "solution", "course")
        ]
        for name, content in {source.name: as_json(whole), **notebook.modules, **(inputs or {})}.items():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / name).write_bytes(content)
        self._prepare()
        deadline, finished = time.monotonic() + (time_limit or math.inf), threading.Event()

        def watch() -> None:
            while not finished.wait(0.1):
                if time.monotonic() > deadline or cancelled():
                    self._kill()

        (watchdog := threading.Thread(target=watch, daemon=True)).start()
        try:
            executed = papermill.execute_notebook(
                str(source).replace("{", "{{").replace("}", "}}"),  # papermill takes paths for templates
                None,
                parameters | {"output_dir": output.name},
                kernel_name="python3",
                progress_bar=False,
                request_save_on_cell_execute=False,
                km=self.manager,
                on_cell_complete=on_cell,
                stderr_file=self.stderr,
                record_timing=False,
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookError(f"{error.ename}: {error.evalue}") from error
        except RuntimeError as error:  # how a dead kernel is reported, in or between cells
            self.stop()
            late = time.monotonic() > deadline
            raise NotebookError(
                f"It passed the time limit of {time_limit:g} s." if late else f"{error}."
            ) from error
        finally:
            finished.set()
            watchdog.join()
        if RECORD not in manifest(output):
            raise NotebookError("It wrote no results. Its last cell must call finish().")
        record = read_record(output)  # a notebook can know neither its own name nor all its code
        record["departures"] += code_departures(record["notebook"], notebook.code)
        record["notebook"] = notebook.name
        _own_head(executed, record["departures"])
        files = {name: (output / name).read_bytes() for name in manifest(output)}
        return _tidy(executed), files | {RECORD: as_json(record)}

    def _prepare(self) -> None:
        if self.manager and run_sync(self.manager.is_alive)():
            run_sync(self.manager.latest.execute_interactive)(FORGET, silent=True, timeout=60)
            return
        self.stop()
        logging.getLogger("papermill").setLevel(logging.ERROR)
        # With no folders to search, "python3" is this interpreter and not one that the user has registered.
        sockets = {"transport": "ipc", "ip": str(self.sockets / "socket")} if os.name == "posix" else {}
        self.manager = _Manager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(self.scratch / "kernel.json"),
            client_factory=_Client,
            **sockets,
        )
        run_sync(self.manager.start_kernel)(
            extra_arguments=["--HistoryManager.hist_file=:memory:"],
            cwd=self.scratch,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def _kill(self) -> None:
        """End the kernel and its workers at once."""
        with suppress(psutil.Error, AttributeError):
            kernel = psutil.Process(self.manager.provisioner.process.pid)
            for process in [*kernel.children(recursive=True), kernel]:
                with suppress(psutil.Error):
                    process.kill()

    def stop(self) -> None:
        if self.manager:
            self._kill()
            if self.manager.latest:
                self.manager.latest.stop_channels()
            run_sync(self.manager.shutdown_kernel)(now=True)
            self.manager = None


def _tidy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop papermill's timestamps and paths."""
    notebook.metadata = {"kernelspec": notebook.metadata["kernelspec"], "language_info": {"name": "python"}}
    for cell in notebook.cells:
        cell.metadata = {key: cell.metadata[key] for key in ("tags", "jupyter") if cell.metadata.get(key)}
    return notebook


def _own_head(notebook: nbformat.NotebookNode, departures: list[str]) -> None:
    """An altered run says so under its title, and loses the findings of the published one."""
    if departures and (head := notebook.cells[0]).cell_type == "markdown":
        notice = " ".join(render("notice", departures=departures).split()).replace("$", "&#36;")
        title, _, rest = marked("findings").sub("", head.source).partition("\n")
        head.source = f"{title}\n\n{notice}\n\n{rest.lstrip()}"
