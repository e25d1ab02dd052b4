"""A user's own Python function, named in a recipe: finding it, and telling when it has changed."""

import dis
import os
import re
import sys
import sysconfig
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from pkgutil import iter_modules
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer

from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.hashing import digest

_SECRET_NAME = re.compile(r"KEY|TOKEN(?!IZER)|SECRET|PASSW|CREDENTIAL", re.I)
_SHORTEST_SECRET = 6

Function = Callable[..., Any]
_MUTATORS = {"add", "append", "extend", "setdefault", "update"}
_folders: set[Path] = set()  # Those of the files that have been loaded.


def _is_a_reference(function: str | Function) -> str | Function:
    if isinstance(function, str) and not re.fullmatch(r".+:\w+(\.\w+)*", function):
        raise ValueError("give a file and a function in it, such as metrics.py:brevity.")
    return function


def _stored(function: str | Function) -> str:
    if isinstance(function, str):
        return function
    return f"python:{function_name(function)}"


# `file.py:name`, `package.module:name`, or from Python the callable itself.
FunctionSource = Annotated[
    str | Function, AfterValidator(_is_a_reference), PlainSerializer(_stored, when_used="json")
]


def function_name(function: str | Function) -> str:
    """How it may be published: without the folders of its file."""
    if isinstance(function, str):
        return PureWindowsPath(function).name
    return re.sub(r"\W", "", getattr(function, "__name__", type(function).__name__))


def load_function(source: str | Function) -> Function:
    """Runs the user's code, so `source` must come from a recipe that the user named."""
    if not isinstance(source, str):
        return source
    place, _, name = source.rpartition(":")
    try:
        if place.lower().endswith(".py"):
            path = Path(place).expanduser().resolve()
            found: Any = _module(path, path.read_bytes())
        else:
            found = import_module(place)
    except (Exception, SystemExit) as error:
        raise SpasmError(f"{source} cannot be imported. {describe_error(error)}") from error
    for part in name.split("."):
        if not hasattr(found, part):
            names = [key for key in dir(found) if key[0] != "_" and callable(getattr(found, key))]
            raise SpasmError(f"{place} has no function '{name}'. {suggest(part, names)}")
        found = getattr(found, part)
    if not callable(found):
        raise SpasmError(f"{source} is not a function.")
    return found


@cache
def _module(path: Path, code: bytes) -> ModuleType:
    """An edited file is loaded again; the functions of an unchanged one share its state."""
    module = ModuleType(f"{path.stem}_{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    _import_from(path.parent)
    exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    return module


def _import_from(folder: Path) -> None:
    """Two versions of an agent, each with its own `tools.py`, must not share the first one's."""
    own = {module.name for module in iter_modules([str(folder)])}
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        top = name.partition(".")[0]
        homes = {other / home for other in _folders - {folder} for home in (top, f"{top}.py")}
        if top in own and homes.intersection([file, *file.parents]):
            del sys.modules[name]
    first = min((at for at, place in enumerate(sys.path) if Path(place) in _folders), default=None)
    sys.path.insert(len(sys.path) if first is None else first, str(folder))
    _folders.add(folder)


def describe_error(error: BaseException) -> str:
    """Without the secrets of the environment, where a user's code gets most of its own."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    for name, value in os.environ.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            text = text.replace(value, "[credential]")
    return text[:500]


def function_version(function: Function) -> str:
    """A hash of its code, and of the user's own functions and constants that it reads.

    Comments, layout and the other functions of its file do not count.
    """
    return digest(_parts(function, set()))


def _parts(value: Any, seen: set[int]) -> Any:
    if value is None or isinstance(value, str | bytes | int | float | range | Path):
        return repr(value)
    if id(value) in seen:
        return None
    seen = seen | {id(value)}
    if isinstance(value, re.Pattern):
        return repr(value.pattern), value.flags
    if isinstance(value, list | tuple):
        return [_parts(item, seen) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(repr(_parts(item, seen)) for item in value)
    if isinstance(value, dict):
        return [(_parts(key, seen), _parts(item, seen)) for key, item in value.items()]
    if isinstance(value, CodeType):
        return value.co_code.hex(), value.co_names, _parts(value.co_consts, seen)
    if isinstance(value, partial):
        return _parts((value.func, value.args, value.keywords), seen)
    if isinstance(value, MethodType):
        return _parts((value.__func__, value.__self__), seen)
    if isinstance(value, FunctionType) and _is_own(value):
        read = dict(sorted(_values_read(value), key=lambda pair: pair[0]))
        return _parts((value.__code__, value.__defaults__, value.__kwdefaults__, read), seen)
    if wrapped := getattr(value, "__dict__", {}).get("__wrapped__"):
        return _parts(wrapped, seen)
    kind = value if isinstance(value, type) else type(value)
    methods = [m for m in vars(kind).values() if isinstance(m, FunctionType) and _is_own(m)]
    state = getattr(value, "__dict__", None) if methods and value is not kind else None
    return kind.__name__, _parts((methods, state), seen)


def _is_own(function: FunctionType) -> bool:
    """Libraries are not followed: their code is large, and changes with no change of meaning."""
    file = function.__code__.co_filename
    return "-packages" not in file and not file.startswith(sysconfig.get_path("stdlib"))


def _values_read(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """Its globals and closure, but for what it adds to, which is a log or a cache."""
    codes, read, written = [function.__code__], set[str](), set[str]()
    for code in codes:
        codes += (constant for constant in code.co_consts if isinstance(constant, CodeType))
        for load, following in pairwise(dis.get_instructions(code)):
            if load.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                is_method = following.opname in ("LOAD_METHOD", "LOAD_ATTR")
                (written if is_method and following.argval in _MUTATORS else read).add(load.argval)
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    scope = function.__globals__ | {name: cell.cell_contents for name, cell in cells}
    return ((name, scope[name]) for name in read - written if name in scope)
