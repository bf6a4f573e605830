"""Loading FILE.py:NAME, and saying where a user's code went wrong."""

import sys
import traceback
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import cloudpickle

from ..paths import PACKAGE
from ..protocol.sources import Code, imported_from

_loaded: set[str] = set()  # the modules of earlier calls


def from_file(code: Code) -> Any:
    """Import the file and its neighbours afresh. Workers are sent the code itself, so none runs an old copy."""
    folder, source = code.path.parent, code.path.read_bytes()
    beside = imported_from(folder, source.decode(errors="replace"))
    own = {Path(name).parts[0].removesuffix(".py") for name in beside}
    name = code.path.stem.replace(".", "_")
    for earlier in _loaded:
        if earlier.split(".")[0] in (name, *own):
            sys.modules.pop(earlier, None)
    name += "_own" * bool(name in sys.modules or find_spec(name))  # it must not replace another module
    known, no_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.modules[name] = module = module_from_spec(spec_from_file_location(name, code.path))  # type: ignore[arg-type]
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        exec(compile(source, code.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{code.path.name} cannot be loaded. {described(error)}") from error
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = no_bytecode
        for new in {name} | {new for new in set(sys.modules) - known if new.split(".")[0] in own}:
            cloudpickle.register_pickle_by_value(sys.modules[new])
            _loaded.add(new)
    if not hasattr(module, code.name):
        names = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == name]
        raise ValueError(
            f"{code.path.name} has no {code.name!r}. It defines {', '.join(names) or 'nothing'}."
        )
    return getattr(module, code.name)


def described(error: BaseException) -> str:
    """An error in one line, with its place in the user's code."""
    libraries = (str(PACKAGE), sys.prefix, sys.base_prefix)
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename.endswith(".py") and not f.filename.startswith(libraries)]
    where = f" (line {own[-1].lineno}, in {own[-1].name})" if own else ""
    return " ".join(f"{type(error).__name__}: {error}{where}".split())
