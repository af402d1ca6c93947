"""The menu and the icon's look, for states that are hard to bring a daemon into."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

import cofio
from cofio_tray.tray.menu import SEPARATOR, Look, look_of, menu_of
from cofio_tray.tray.state import STARTING, Daemon, Notice, State

NOW = datetime(2026, 5, 3, 12, tzinfo=UTC)
READY = cofio.EncoderStatus(
    state=cofio.EncoderState.READY, model="model", downloaded_bytes=0, total_bytes=0
)
FETCHING = cofio.EncoderStatus(
    state=cofio.EncoderState.DOWNLOADING, model="model", downloaded_bytes=5, total_bytes=20
)
MISSING = replace(READY, state=cofio.EncoderState.MISSING)
ON, PAUSED = (
    cofio.Switches(paused=False, scheduled_decay=False, scheduled_consolidation=False),
    cofio.Switches(paused=True, scheduled_decay=False, scheduled_consolidation=False),
)
WARNINGS = [cofio.HealthWarning(code="disk", message="The disk is full.")]
IDLE = cofio.DaemonStatus(
    version="1",
    pid=1,
    home="/home",
    address="unix:///s",
    started_at=NOW,
    revision=1,
    encoder=READY,
    pending_embeddings=0,
    pending_writes=0,
    warnings=[],
    pending_jobs=0,
    pending_files=0,
    switches=ON,
    tcp_address=None,
    token=None,
    queues=[],
    latencies=[],
    reembedding=None,
)


def running(doing=(), users=None, folders=(), operations=(), **status):
    return State(Daemon(replace(IDLE, **status), users, folders, operations), doing=doing)


def under(menu, start):
    return next(item.items for item in menu if item.label.startswith(start))


def everything_in(menu):
    return [each for item in menu for each in (item, *everything_in(item.items))]


def offered(menu):
    return {item.label for item in everything_in(menu) if item.action}


@pytest.mark.parametrize(
    ("state", "look", "headline"),
    [
        (State(), Look.STOPPED, "Cofio is stopped"),
        (State(trouble="It is slow."), Look.ATTENTION, "Cofio does not answer"),
        (State(doing=(STARTING,)), Look.WORKING, "Starting the daemon…"),
        (running((STARTING,), encoder=FETCHING), Look.WORKING, "Fetching the model: 25%"),
        (running(), Look.RUNNING, "Cofio is running"),
        (running(pending_files=1200), Look.WORKING, "Indexing: 1,200 files to go"),
        (running(pending_files=9, switches=PAUSED), Look.PAUSED, "Cofio is paused"),
        (running(warnings=WARNINGS, switches=PAUSED), Look.ATTENTION, "Cofio is paused"),
        (running(("Exporting",), warnings=WARNINGS), Look.WORKING, "Exporting…"),
        (
            running(warnings=WARNINGS, encoder=MISSING, pending_embeddings=4),
            Look.ATTENTION,
            "Cofio needs attention",
        ),
    ],
)
def test_the_look_and_the_first_line(state, look, headline):
    assert (look_of(state), menu_of(state)[0].label) == (look, headline)


def test_what_it_does_not_show_makes_no_new_menu():
    assert menu_of(running()) == menu_of(running(revision=9, pending_writes=3, pid=2))


def test_only_what_can_work_is_offered():
    assert offered(menu_of(State())) == {"Start the daemon", "Start at login", "Quit the tray"}
    assert "Start the daemon" not in offered(menu_of(State(trouble="It does not answer.")))
    free, busy = offered(menu_of(running())), offered(menu_of(running(("Exporting",))))
    formats = {"OpenAI chat format", "ShareGPT format", "Alpaca format"}
    assert free - busy == {"Preview", "Apply now", *formats}


def test_undo_takes_the_last_run_that_changed_something_and_still_stands():
    operations = [
        cofio.Operation(
            operation_id="other", name="cleanup", at=NOW, memories=1, scheduled=False, undone=False
        ),
        cofio.Operation(
            operation_id="empty", name="decay", at=NOW, memories=0, scheduled=False, undone=False
        ),
        cofio.Operation(
            operation_id="undone", name="decay", at=NOW, memories=2, scheduled=False, undone=True
        ),
        cofio.Operation(
            operation_id="this", name="decay", at=NOW, memories=3, scheduled=True, undone=False
        ),
        cofio.Operation(
            operation_id="older", name="decay", at=NOW, memories=4, scheduled=False, undone=False
        ),
    ]
    menu = menu_of(running(operations=operations))
    (undo,) = (item for item in everything_in(menu) if item.label.startswith("Undo"))
    assert undo.label.endswith(", which changed 3 memories")
    assert undo.action.arguments == ("decay", "this")


def test_each_user_whom_upkeep_would_touch_can_be_reviewed():
    users = [cofio.User(user_id="ana", memories=1), cofio.User(user_id="ben", memories=2)]
    listed = under(under(menu_of(running(users=users)), "Decay"), "Review")
    assert [item.action.arguments[:2] for item in listed] == [
        ("upkeep/decay", "ben"),
        ("upkeep/decay", "ana"),
    ]


def test_long_and_odd_text_fits_a_menu():
    users = [
        cofio.User(user_id=f"{number}\n\u202e{'x' * 100}", memories=number)
        for number in range(1000)
    ]
    warnings = [cofio.HealthWarning(code="folder", message="/long/path" * 500)]
    state = replace(running(users=users, warnings=warnings), notice=Notice("Failed", "a\nb " * 900))
    menu = menu_of(state)
    listed = under(menu, "499,500 memories of 1,000 users")
    assert listed[1].action.arguments == ("", users[-1].user_id, "")
    assert listed[-1].label == "985 more…"
    for item in everything_in(menu):
        assert item.label.isprintable()
        assert len(item.label) <= 60
        assert len(item.items) <= 17
        assert SEPARATOR not in item.items[:1] + item.items[-1:]
