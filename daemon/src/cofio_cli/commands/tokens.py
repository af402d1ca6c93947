"""`cofio token create`, `list` and `revoke`."""

from typing import Any

from click import Choice, argument, group, option

from cofio import Token, TokenRole
from cofio_cli import options
from cofio_cli.connecting import Caller
from cofio_cli.output import note, report

_LEVELS = ("agent", "feature", "product", "organization")


@group
def token() -> None:
    """Let other machines and users in, over TCP."""


@token.command
@argument("name")
@option("--role", required=True, type=Choice([*map(str, TokenRole)]), help="What it may do.")
@option(
    "--user", "-u", "user_ids", metavar="ID", multiple=True, help="Only as this user. Repeatable."
)
@option(
    "--namespace",
    "namespaces",
    metavar="NAME",
    multiple=True,
    help="It may write this. Repeatable.",
)
@option(
    "--read-namespace",
    "read_namespaces",
    metavar="NAME",
    multiple=True,
    help="It may only read this. Repeatable.",
)
@option("--agent", metavar="NAME", help="Its name for this level of visibility.")
@option("--feature", metavar="NAME", help="Likewise.")
@option("--product", metavar="NAME", help="Likewise.")
@option("--organization", metavar="NAME", help="Likewise.")
@options.as_json
def create(name: str, as_json: bool, **bounds: Any) -> None:
    """Make a token, and print its secret, this once."""
    admin = Caller().connect().admin
    made = admin.create_token(name, **bounds)
    report(as_json, made, made.secret)
    if not as_json:
        note(f"Made {_row(made.token)}. Keep the secret now: it cannot be shown again.")
        if admin.status().tcp_address is None:
            note("The daemon does not listen on TCP yet. Add a [tcp] table, and restart it.")


@token.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the tokens, without their secrets."""
    tokens = Caller().connect().admin.tokens()
    report(as_json, {"tokens": tokens}, (f"{each.id}  {_row(each)}" for each in tokens))
    if not tokens and not as_json:
        note("There is no token. Make one with `cofio token create`.")


@token.command
@argument("name")
@options.as_json
def revoke(name: str, as_json: bool) -> None:
    """Revoke a token, by its name or id. Its open calls and streams end."""
    revoked = Caller().connect().admin.revoke_token(name)
    report(as_json, revoked, f"Revoked {revoked.name}.")


def _row(token: Token) -> str:
    facts = [str(token.role), f"as {', '.join(token.user_ids) or 'any user'}"]
    for label, names in (("namespaces", token.namespaces), ("reads", token.read_namespaces)):
        facts += [f"{label} {', '.join(names)}"] if names else []
    facts += [f"{level} {name}" for level in _LEVELS if (name := getattr(token, level))]
    if token.revoked_at is not None:
        facts.append(f"revoked {token.revoked_at.astimezone():%Y-%m-%d}")
    return f"{token.name} ({'; '.join(facts)})"
