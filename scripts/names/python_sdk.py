"""What `cofio` and its documented modules export, and all that is reached from there."""

import dis
import inspect
import pkgutil
from collections.abc import Iterator
from enum import Enum
from importlib import import_module
from types import ModuleType
from typing import Any, get_args, get_origin, get_type_hints

import cofio
from cofio import adapters, errors
from cofio._calls import Bound
from scripts.names import REQUIRED, Entries

# The others are results, which may gain a field that has no default.
_BUILT_BY_USERS = {"CofioError", "CofioSession", "CofioStore", "Focus", "Link", "Message"}
_PROTOCOLS = {
    *("__aenter__", "__aexit__", "__aiter__", "__anext__", "__await__"),
    *("__enter__", "__exit__", "__iter__", "__next__", "__str__"),
}


def names() -> Entries:
    yield from _describe("cofio", cofio)
    yield from _describe("cofio.errors", errors)
    for found in pkgutil.iter_modules(adapters.__path__, "cofio.adapters."):
        if "._" not in found.name:
            yield from _describe(found.name, import_module(found.name))


def _describe(path: str, thing: Any) -> Entries:
    if inspect.ismodule(thing):
        yield (path,)
        for name in _exports(thing):
            yield from _describe(f"{path}.{name}", getattr(thing, name))
    elif inspect.isclass(thing):
        yield from _class(path, thing)
    elif isinstance(thing, property):
        yield (path,)
        yield from _accessor(path, thing.fget)
    elif inspect.isfunction(thing):
        yield path, "async function" if inspect.iscoroutinefunction(thing) else "function"
        yield from _parameters(path, thing)
        yield from _accessor(f"{path}()", thing)
    else:
        yield (path,)


def _exports(module: ModuleType) -> list[str]:
    own = (n for n, it in vars(module).items() if getattr(it, "__module__", "") == module.__name__)
    return getattr(module, "__all__", [name for name in own if not name.startswith("_")])


def _class(path: str, cls: type) -> Entries:
    bases = (b for b in cls.__mro__[1:] if b in (list, str) or issubclass(b, Exception))
    yield path, "class", *(f"is {base.__name__}" for base in bases)
    if cls.__name__ in _BUILT_BY_USERS:
        yield from _parameters(path, cls)
    if issubclass(cls, Enum):
        yield from ((f"{path}.{one.name}", repr(one.value)) for one in cls)
    else:
        yield from _members(path, cls)


def _members(path: str, cls: type) -> Entries:
    members: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("cofio."):
            members |= dict.fromkeys(_attributes(base)) | vars(base)
    for name, member in members.items():
        if name.startswith("_") and name not in _PROTOCOLS:
            continue
        if cls is cofio.aio.Client and member is getattr(cofio.Client, name, None):
            yield f"{path}.{name}", "as in cofio.Client"
        elif name in _PROTOCOLS:
            yield (f"{path}.{name}",)
        else:
            yield from _describe(f"{path}.{name}", member)


def _attributes(cls: type) -> Iterator[str]:
    """Those that it declares, and those that its `__init__` sets."""
    yield from inspect.get_annotations(cls)
    if init := vars(cls).get("__init__"):
        yield from (op.argval for op in dis.get_instructions(init) if op.opname == "STORE_ATTR")


def _accessor(path: str, function: Any) -> Entries:
    """A group of operations, such as `graph`, is known by the way to it and not by its class."""
    gives = get_origin(inspect.signature(function).return_annotation)
    if inspect.isclass(gives) and issubclass(gives, Bound):
        yield from _members(path, gives)


def _parameters(path: str, function: Any) -> Entries:
    parameters = (p for p in inspect.signature(function).parameters.values() if p.name != "self")
    for place, one in enumerate(parameters, 1):
        if one.kind is one.VAR_KEYWORD:
            (options,) = get_args(one.annotation)
            for name in get_type_hints(options):
                yield (
                    f"{path}({name})",
                    "keyword",
                    *[REQUIRED] * (name in options.__required_keys__),
                )
        elif one.kind is one.VAR_POSITIONAL:
            yield f"{path}(*)", f"position {place}"
        else:
            facts = [REQUIRED if one.default is one.empty else f"default {one.default!r}"]
            facts += [f"position {place}"] * (one.kind is not one.KEYWORD_ONLY)
            facts += ["keyword"] * (one.kind is not one.POSITIONAL_ONLY)
            yield f"{path}({one.name})", *facts
