"""The command line's commands, as data."""

from argparse import SUPPRESS
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

from click import Command, Context, Group, Option, Parameter

from cofio_cli.group import group
from cofio_cli.hook import running


def root() -> Context:
    return Context(group, info_name="cofio")


def below(parent: Context) -> Iterator[Context]:
    """Its commands, each followed by its own."""
    if isinstance(parent.command, Group):
        for name, command in parent.command.commands.items():
            yield (context := Context(_hook() if name == "hook" else command, parent, name))
            yield from below(context)


def default_of(parameter: Parameter) -> Any:
    """None if it has none, or is a plain flag."""
    default = parameter.to_info_dict()["default"]
    return None if default is False and not parameter.secondary_opts else default


def _hook() -> Command:
    """It parses with argparse, to start sooner, so click does not know its options."""
    with patch.object(running._Parser, "parse_args", lambda parser, arguments: parser):
        parser: Any = running._parse([])
    options: list[Parameter] = [
        Option(
            action.option_strings,
            metavar=action.metavar,
            default=action.default,
            is_flag=action.nargs == 0,
            required=action.required,
            help=action.help,
        )
        for action in parser._actions
        if action.help != SUPPRESS and action.dest != "help"
    ]
    return Command("hook", params=options, help=parser.description)
