"""The reference of the command line."""

from collections.abc import Iterator
from inspect import cleandoc

from click import Argument, Context, Option

from cofio_cli.group import _COMMANDS
from scripts.commands import below, default_of, root
from scripts.reference.markdown import link, prose, table


def page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "Each also has `--help`, or `-h`. [The command line](../command-line.md) has examples, and "
        "what holds for all of them."
    )
    listed = {
        title: ", ".join(link(f"cofio {one.name}", f"`{one.name}`") for one in commands)
        for title, commands in _COMMANDS.items()
    }
    yield table(("For", "Commands"), listed.items())
    for context in (top := root(), *below(top)):
        yield from _section(context)


def _section(context: Context) -> Iterator[str]:
    command, path = context.command, context.command_path
    if not command.help:
        raise ValueError(f"`{path}` has no help")
    yield f"## {path}"
    yield f"```\n{' '.join([path, *command.collect_usage_pieces(context)])}\n```"
    yield from map(prose, cleandoc(command.help).split("\n\n"))
    for argument in command.params:
        if isinstance(argument, Argument) and (default := default_of(argument)) is not None:
            yield f"{argument.human_readable_name} is `{default}` by default."
    rows = [_row(one, context) for one in command.params if isinstance(one, Option)]
    yield table(("Option", "Default", "Meaning"), rows)


def _row(option: Option, context: Context) -> tuple[str, str, str]:
    if not option.help:
        raise ValueError(f"`{context.command_path} {option.opts[0]}` has no help")
    value = "" if option.is_flag else f" {option.make_metavar(context)}"
    first, *others = *option.opts, *option.secondary_opts
    names = ", ".join(f"`{name}`" for name in (first + value, *others))
    return names, _default(option), prose(option.help)


def _default(option: Option) -> str:
    if option.required:
        return "required"
    if (default := default_of(option)) is None:
        return ""
    if option.secondary_opts:
        default = (option.opts if default else option.secondary_opts)[0]
    return f"`{default:g}`" if isinstance(default, float) else f"`{default}`"
