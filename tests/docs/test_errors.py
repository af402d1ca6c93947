import re

from cofio_daemon.domain.errors import Reason
from tests.daemons import ROOT


def test_the_page_lists_every_reason_under_its_status():
    listed, status = {}, None
    for line in (ROOT / "docs/errors.md").read_text().splitlines():
        if len(cells := line.split("|")) == 6:
            status = cells[2].strip(" `") or status
            listed |= dict.fromkeys(re.findall("`([A-Z_]+)`", cells[3]), status)
    assert listed == {reason.name: reason.code for reason in Reason}
