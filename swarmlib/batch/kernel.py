"""Executing a notebook through papermill, on a kernel that stays warm for the next one."""

import logging
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
import psutil
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError

from ..results import manifest

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
FORGET = "import matplotlib.pyplot as plt; plt.close('all'); get_ipython().reset(new_session=True)"


class NotebookError(Exception):
    """A notebook failed. The message is its own error."""


class _Manager(AsyncKernelManager):
    """Hands out one client, since papermill would open a new one for each notebook and close none."""

    shared: Any = None

    def client(self, **kwargs: Any) -> Any:
        self.shared = self.shared or super().client(**kwargs)
        return self.shared


class Kernel:
    """A kernel of this Python, in a scratch folder of its own. Imports and compiled code outlive a notebook.

    Use it from one thread, as a context manager; only `kill` may come from another.
    """

    def __init__(self, one_thread: bool = False) -> None:
        self.environment = dict(os.environ) | (dict.fromkeys(THREAD_LIMITS, "1") if one_thread else {})
        self.scratch = Path(tempfile.mkdtemp(prefix="swarmlib-"))
        self.manager: Any = None

    def __enter__(self) -> "Kernel":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def run(
        self,
        notebook: bytes,
        parameters: dict[str, Any],
        inputs: dict[str, bytes] | None = None,
        time_limit: float | None = None,
        on_cell: Callable[..., Any] | None = None,
    ) -> tuple[nbformat.NotebookNode, dict[str, bytes]]:
        """Execute a notebook, and return it with the files of its results folder.

        `inputs` are files that the parameters name by relative path.
        """
        source, output = self.scratch / "notebook.ipynb", self.scratch / "results"
        shutil.rmtree(output, ignore_errors=True)
        for name, content in {source.name: notebook, **(inputs or {})}.items():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / name).write_bytes(content)
        timer = threading.Timer(time_limit or 0, self.kill)
        try:
            self._prepare()
            if time_limit:
                timer.start()
            executed = papermill.execute_notebook(
                str(source).replace("{", "{{").replace("}", "}}"),  # papermill takes paths for templates
                None,
                parameters | {"output_dir": output.name},
                progress_bar=False,
                request_save_on_cell_execute=False,
                km=self.manager,
                on_cell_complete=on_cell,
                record_timing=False,
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookError(f"{error.ename}: {error.evalue}") from error
        except DeadKernelError:
            self.stop()
            cause = f"passed the time limit of {time_limit:g} s" if timer.finished.is_set() else "died"
            raise NotebookError(f"The kernel {cause}.") from None
        finally:
            timer.cancel()
        return _tidy(executed), {name: (output / name).read_bytes() for name in manifest(output)}

    def _prepare(self) -> None:
        if self.manager and run_sync(self.manager.is_alive)():
            run_sync(self.manager.shared.execute_interactive)(FORGET, silent=True, timeout=60)
            return
        self.stop()
        logging.getLogger("papermill").setLevel(logging.ERROR)
        # With no folders to search, "python3" is this interpreter and not one that the user has registered.
        sockets = {"transport": "ipc", "ip": str(self.scratch / "socket")} if os.name == "posix" else {}
        self.manager = _Manager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(self.scratch / "kernel.json"),
            **sockets,
        )
        run_sync(self.manager.start_kernel)(
            extra_arguments=["--HistoryManager.hist_file=:memory:"],
            cwd=self.scratch,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def kill(self) -> None:
        """End the kernel and its workers at once."""
        with suppress(psutil.Error, AttributeError):
            kernel = psutil.Process(self.manager.provisioner.process.pid)
            for process in [*kernel.children(recursive=True), kernel]:
                with suppress(psutil.Error):
                    process.kill()

    def stop(self) -> None:
        if self.manager:
            self.kill()
            if self.manager.shared:
                self.manager.shared.stop_channels()
            run_sync(self.manager.shutdown_kernel)(now=True)
            self.manager = None


def _tidy(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop papermill's timestamps and paths."""
    notebook.metadata = {"kernelspec": notebook.metadata["kernelspec"], "language_info": {"name": "python"}}
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
    return notebook
