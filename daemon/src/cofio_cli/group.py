"""All commands, as one group."""

import os
from itertools import takewhile
from typing import Any

import click

from cofio import CofioError, __version__
from cofio._endpoint import Endpoint
from cofio_cli.commands import (
    agents,
    backups,
    changing,
    connect,
    console,
    daemon,
    doctor,
    finding,
    forgetting,
    reading,
    reembedding,
    saving,
    serve,
    service,
    tokens,
    transferring,
    tray,
    tuning,
    upkeep,
    watching,
)
from cofio_cli.output import complain

_COMMANDS = {
    "Memories": (
        saving.add,
        saving.learn,
        finding.search,
        finding.recall,
        reading.list_,
        reading.show,
        changing.edit,
        reading.history,
        changing.pin,
        changing.unpin,
        changing.verify,
        changing.resolve,
        changing.archive,
        changing.restore,
        forgetting.forget,
        reading.stats,
    ),
    "Sources": (
        watching.watch,
        watching.unwatch,
        watching.sources,
        transferring.import_,
        transferring.export,
    ),
    "Upkeep": (
        upkeep.decay,
        upkeep.consolidate,
        upkeep.cleanup,
        upkeep.undo,
        forgetting.compact,
        tuning.dataset,
        reembedding.reembed,
        backups.backup,
    ),
    "Daemon": (
        serve.serve,
        daemon.start,
        daemon.stop,
        daemon.restart,
        daemon.pause,
        daemon.resume,
        daemon.status,
        doctor.doctor,
        daemon.config,
        tokens.token,
        service.service,
    ),
    "Other tools": (connect.connect, agents.mcp, agents.hook, tray.tray, console.console),
}


class _Cofio(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(str(c.name), c.get_short_help_str(80)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        # From the words, since a command that is wrongly typed has no options yet.
        as_json = "--json" in takewhile(lambda word: word != "--", ctx.args)
        try:
            return super().invoke(ctx)
        except CofioError as error:
            message = _as_typed(error, self.commands[str(ctx.invoked_subcommand)])
            complain(as_json, error.reason, message, error.field)
            ctx.exit(1)
        except click.ClickException as error:
            if not as_json:
                raise
            reason = "BAD_USAGE" if isinstance(error, click.UsageError) else "COMMAND_FAILED"
            complain(as_json, reason, error.format_message())
            ctx.exit(error.exit_code)


def _as_typed(error: CofioError, command: click.Command) -> str:
    """The message, with the flag in place of the field that it sets."""
    inner = command.commands.values() if isinstance(command, click.Group) else [command]
    for option in (option for each in inner for option in each.params):
        if option.name == error.field and isinstance(option, click.Option):
            return option.opts[0] + str(error).removeprefix(str(error.field))
    return str(error)


@click.group(
    cls=_Cofio,
    commands=[command for commands in _COMMANDS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="cofio %(version)s")
@click.option("--address", metavar="HOST:PORT", help="Another daemon. Or set COFIO_ADDRESS.")
@click.option("--token", metavar="SECRET", help="For it. COFIO_TOKEN keeps this out of `ps`.")
@click.option("--ca-file", metavar="PATH", help="What signed its certificate. Or COFIO_CA_FILE.")
def group(**reaching: str | None) -> None:
    """The memory that all of your AI tools share. A command starts the daemon if it needs one."""
    # As variables, they also reach what a command starts.
    for name, value in reaching.items():
        if value is not None:
            os.environ[f"COFIO_{name.upper()}"] = value
    if reaching["token"] is not None:
        # It refuses a token that would be ignored.
        Endpoint.find(token=reaching["token"])
