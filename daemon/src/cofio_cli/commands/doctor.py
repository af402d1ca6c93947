"""`cofio doctor`."""

import sys

from click import command, option

from cofio_cli import options
from cofio_cli.connecting import working
from cofio_cli.examining import examine
from cofio_cli.local_daemon import local_endpoint
from cofio_cli.output import report
from cofio_tray.wording import counted


@command
@option("--repair", is_flag=True, help="Mend permissions, and keep what a damaged store still has.")
@options.as_json
def doctor(repair: bool, as_json: bool) -> None:
    """Check the install, permissions, the model and the store, and name each fix.

    The exit status is 1 if something is wrong. A repair first copies what is damaged aside.
    """
    with working("Checking"):
        checks = list(examine(local_endpoint(), repair=repair))
    lines = []
    for check in checks:
        said = [("mended", line) for line in check.repairs]
        said += [("WRONG", line) for line in check.problems] or [("ok", check.found)]
        lines += [f"{check.name:<11}  {verdict:<6}  {line}" for verdict, line in said]
    wrong = sum(len(check.problems) for check in checks)
    if lost := [loss for check in checks for loss in check.lost]:
        fix = "A backup gives back what it holds: `cofio backup restore FILE`."
        lines.append(f"Lost: {'; '.join(lost)}. {fix}")
    if wrong:
        lines.append(f"Found {counted(wrong, 'problem')}.")
    elif not lost:
        lines.append("All is well.")
    report(as_json, {"healthy": not wrong, "checks": checks}, lines)
    sys.exit(bool(wrong))
