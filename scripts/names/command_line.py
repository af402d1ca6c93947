"""The commands, their arguments and their flags."""

from click import Argument, Choice, Option, Parameter

from scripts.commands import below, default_of, root
from scripts.names import REQUIRED, Entries


def names() -> Entries:
    for context in (top := root(), *below(top)):
        path, parameters = context.command_path, context.command.params
        yield (path,)
        for place, argument in enumerate((p for p in parameters if isinstance(p, Argument)), 1):
            yield f"{path}({place})", *_facts(argument)
        for option in (p for p in parameters if isinstance(p, Option)):
            first, *others = option.opts
            spellings = [f"or {name}" for name in others]
            spellings += [f"opposite {name}" for name in option.secondary_opts]
            sort = "flag" if option.is_flag else "takes a value"
            yield f"{path}({first})", sort, *spellings, *_facts(option)


def _facts(parameter: Parameter) -> list[str]:
    facts = [REQUIRED] * parameter.required
    facts += ["repeatable"] * (parameter.multiple or parameter.nargs == -1)
    if isinstance(parameter.type, Choice):
        facts += [f"choice {choice}" for choice in parameter.type.choices]
    if (default := default_of(parameter)) is not None:
        facts.append(f"default {default!r}")
    return facts
