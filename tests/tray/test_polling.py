"""How the tray's state follows a daemon."""

from types import SimpleNamespace

from cofio._endpoint import Endpoint
from cofio_tray.tray import polling
from cofio_tray.tray.state import Shared


def test_the_next_look_has_a_run_or_an_undo_from_elsewhere(daemon, memory, monkeypatch):
    monkeypatch.setenv("COFIO_ADDRESS", daemon.address)
    monkeypatch.setattr(polling, "time", SimpleNamespace(monotonic=lambda: 0))
    state = Shared(lambda _: None)
    poller = polling.Poller(Endpoint.find(), state)

    def shown(run):
        poller.look()
        listed = state.now.daemon.operations
        return [(o.memories, o.undone) for o in listed if o.operation_id == run.operation_id]

    memory.add("The kettle needs descaling")
    poller.look()
    run = memory.decay(older_than_days=0, apply=True)
    assert shown(run) == [(1, False)]
    memory.undo(run)
    assert shown(run) == [(1, True)]
