"""`cofio mcp` and `cofio hook`."""

from click import UNPROCESSED, argument, command, option

from cofio_cli import options
from cofio_cli.hook import running


@command
@options.user
@option("--project", "-p", metavar="NAME", help="In place of the project of the client's folder.")
@option("--json", is_flag=True, expose_value=False, help="Changes nothing: it speaks JSON.")
def mcp(user_id: str, project: str | None) -> None:
    """Serve memory to an MCP client, on standard input and output."""
    from cofio_cli.mcp_server.tools import server

    server(user_id, project).run()


@command(help=running.SUMMARY, context_settings={"ignore_unknown_options": True})
@argument("arguments", nargs=-1, type=UNPROCESSED)
def hook(arguments: tuple[str, ...]) -> None:
    running.run(arguments)
