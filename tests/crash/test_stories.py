from uuid import uuid4

import pytest

from cofio._calls import Bound, methods
from tests.crash.telling import Telling, rehearse

pytestmark = pytest.mark.long


def test_the_stories_have_every_write_and_are_the_same_each_time(own_daemon, tmp_path, monkeypatch):
    called, call = set(), Bound._call

    def noted(self, name, /, *arguments, **values):
        called.add(name)
        return call(self, name, *arguments, **values)

    monkeypatch.setattr(Bound, "_call", noted)
    with own_daemon.start().connect(see_all=True) as client:
        for story, views in rehearse(client, tmp_path / "notes").items():
            telling = Telling(story, client.for_user(uuid4().hex), tmp_path / "notes")
            while telling.next:
                telling.advance()
                telling.check(views)
    fields = {name: method.request.DESCRIPTOR.fields_by_name for name, method in methods().items()}
    assert {name for name in fields if "request_id" in fields[name]} - called == set()
