"""All that the Python SDK makes public has a twin in TypeScript, as tsc sees it."""

import inspect
import json
import re
import subprocess
from dataclasses import fields, is_dataclass
from enum import EnumType
from types import NoneType
from typing import get_args, get_type_hints

import cofio
from cofio._calls import Bound
from tests.daemons import ROOT
from tests.typescript.node import TSC, camel, evaluate

#: What TypeScript has under another name, or elsewhere.
ELSEWHERE = {"__version__", "aio", "adapters", "testing"}
GENERIC = {"Prompt", "Stream"}
#: Python's users build these, and None there means "left out".
ARGUMENTS = (cofio.Focus, cofio.Link, cofio.Message)
#: These may be left out in both, but do not move into the options.
POSITIONAL = {"query", "assistant_text", "value", "inputs", "ask"}

PRELUDE = """\
import type * as cofio from "SDK";
type Holds<Claim extends true> = Claim;
type Same<A, B> = [A, B] extends [B, A] ? true : false;
type Has<Names, Name> = Name extends Names ? true : false;
type Options<F extends (...all: never) => unknown, At extends number> =
  keyof NonNullable<Parameters<F>[At]>;
type Optional<T> = { [K in keyof T]-?: object extends Pick<T, K> ? K : never }[keyof T];
"""


def union(names):
    return " | ".join(map(json.dumps, names)) or "never"


def groups():
    """The client's class, and those of its accessors."""
    return cofio.Client, *accessors(Bound)


def accessors(base):
    for group in base.__subclasses__():
        if not issubclass(cofio.Client, group):
            yield from accessors(group) if group.__subclasses__() else [group]


def call_claims(twin, function):
    """Arguments without a default keep their places. The others are the options after them."""
    place, options = 0, []
    for name, parameter in inspect.signature(function).parameters.items():
        needed = parameter.default is parameter.empty
        if parameter.kind is parameter.VAR_KEYWORD:
            options += get_args(parameter.annotation)[0].__annotations__
        elif parameter.kind is not parameter.KEYWORD_ONLY and (needed or name in POSITIONAL):
            place += name != "self"
        else:
            options.append(name)
    yield twin
    for name in options:
        # The daemon refuses to update links, so TypeScript does not offer it.
        if (function.__name__, name) != ("update", "links"):
            yield f"Holds<Has<Options<{twin}, {place}>, {json.dumps(camel(name))}>>"


def method_claims(group):
    for name in dir(group):
        twin, member = f'cofio.{group.__name__}["{camel(name)}"]', getattr(group, name)
        if not name.startswith("_"):
            yield from call_claims(twin, member) if callable(member) else [twin]


def type_claims(name, exported):
    twin = f"cofio.{name}"
    if inspect.isfunction(exported):
        yield from call_claims(f"typeof {twin}", exported)
    elif isinstance(exported, EnumType):
        yield f"Holds<Same<{twin}, {union(exported)}>>"
    elif is_dataclass(exported) and exported not in ARGUMENTS:
        names = {field.name for field in fields(exported)} | set(dir(exported))
        public = sorted(camel(name) for name in names if not name.startswith("_"))
        yield f'Holds<Same<Exclude<keyof {twin}, "toString">, {union(public)}>>'
        for field, hint in get_type_hints(exported).items():
            if NoneType in get_args(hint):
                yield f'Holds<Has<Optional<{twin}>, "{camel(field)}">>'
    else:
        yield f"{twin}<never>" if name in GENERIC else twin


def untrue(claims, folder):
    prelude = PRELUDE.replace("SDK", str(ROOT / "sdk-ts/dist/index.js"))
    lines = [f"type _{number} = {claim};" for number, claim in enumerate(claims)]
    (folder / "claims.ts").write_text(prelude + "\n".join(lines))
    flags = "--noEmit", "--strict", "--skipLibCheck", "--module", "node16"
    said = subprocess.run([TSC, *flags, "claims.ts"], cwd=folder, capture_output=True, text=True)
    failed = {int(line) for line in re.findall(r"^claims.ts\((\d+),", said.stdout, re.MULTILINE)}
    return [claims[line - prelude.count("\n") - 1] for line in sorted(failed)]


def test_every_method_option_and_result_has_a_twin(tmp_path):
    class Graph:
        """What a Python SDK that had grown would add."""

        def shortcut(self): ...

        def about(self, name, *, in_depth=False): ...

    claims = [claim for group in groups() for claim in method_claims(group)]
    for name in set(cofio.__all__) - ELSEWHERE:
        claims += type_claims(name, getattr(cofio, name))
    assert {'cofio.Working["snapshot"]', 'cofio.Admin["createToken"]'} <= set(claims)
    assert untrue([*claims, *method_claims(Graph)], tmp_path) == [
        'Holds<Has<Options<cofio.Graph["about"], 1>, "inDepth">>',
        'cofio.Graph["shortcut"]',
    ]


def test_the_versions_agree():
    package = json.loads((ROOT / "sdk-ts/package.json").read_text())
    printed = evaluate('import { version } from "cofio"; console.log(version);')
    assert printed.strip() == package["version"] == cofio.__version__
