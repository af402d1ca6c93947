"""Clients that tell the stories, and compare what they find with a telling that nothing cut."""

import random
import time
from contextlib import suppress
from itertools import pairwise
from uuid import uuid4

import cofio
from tests.crash import stories
from tests.daemons import wait_for

#: How many of a client's last tellings each check reads.
_RECENT = 3


class Telling:
    """One story, by a user of its own."""

    def __init__(self, story, client, folder):
        self.story = story
        self.answered = []
        self.in_doubt = False
        self._client = client
        self._steps = story(client, folder)
        self.next = next(self._steps)
        self._name = uuid4().hex

    def advance(self):
        self.in_doubt = True
        answer = self._send(self.next, len(self.answered))
        self.answered.append(self.next)
        self.next, self.in_doubt = None, False
        with suppress(StopIteration):
            self.next = self._steps.send(answer)

    def view(self):
        return stories.view(self._client, self.story)

    def check(self, views):
        """Retries as a client would."""
        done, found = len(self.answered), self.view()
        where = f"{self.story.__name__} after {done} steps"
        if not self.in_doubt or found != views[done + 1]:
            assert found == views[done], where
        if self.answered:
            with suppress(cofio.NotFound):
                self._send(self.answered[-1], done - 1)
            assert self.view() == found, f"{where}, with the last sent again"
        if self.in_doubt:
            self.advance()
            assert self.view() == views[done + 1], f"{where}, and one that was not answered"

    def _send(self, step, number):
        return step(request_id=f"{self._name}-{number}")


def rehearse(client, folder):
    """For each story, the view before its first step and after each."""
    folder.mkdir(exist_ok=True)
    (folder / "note.md").write_text(stories.NOTE)
    views = {}
    for story in (*stories.PRIVATE, *stories.SHARED):
        telling = Telling(story, client.for_user(uuid4().hex), folder)
        views[story] = [telling.view()]
        while telling.next:
            telling.advance()
            views[story].append(telling.view())
        for number, (before, after) in enumerate(pairwise(views[story]), 1):
            assert before != after, f"the loss of step {number} of {story.__name__} would not show"
    return views


class Teller:
    """Has the calls of `model.Writer`. Only one may be given the shared stories."""

    def __init__(self, client, repertoire, views, folder, seed):
        self.tellings = []
        self._client, self._repertoire, self._views, self._folder = (
            client,
            repertoire,
            views,
            folder,
        )
        self._random = random.Random(seed)
        self._steps_left = 0

    @property
    def answered(self):
        return [step for telling in self.tellings for step in telling.answered]

    @property
    def unanswered(self):
        return self.tellings[-1].next if self.tellings and self.tellings[-1].in_doubt else None

    def write_until_refused(self, daemon):
        deadline = time.monotonic() + 60
        with suppress(cofio.Unavailable):
            while time.monotonic() < deadline:
                if not self._steps_left:
                    self._begin()
                self._steps_left -= 1
                self.tellings[-1].advance()
                time.sleep(0.01)

    def check(self, daemon, recent=_RECENT):
        wait_for(self._is_connected)
        # A later telling changes what a shared one shows.
        for telling in self.tellings[-recent:]:
            if telling.story in stories.PRIVATE or telling is self.tellings[-1]:
                telling.check(self._views[telling.story])

    def check_all(self, daemon):
        self.check(daemon, len(self.tellings))

    def _begin(self):
        story = self._random.choice(self._repertoire)
        steps = len(self._views[story]) - 1
        early = story in stories.PRIVATE and self._random.random() < 0.5
        self._steps_left = self._random.randint(1, steps) if early else steps
        self.tellings.append(Telling(story, self._client.for_user(uuid4().hex), self._folder))

    def _is_connected(self):
        with suppress(cofio.Unavailable):
            return self._client.admin.status()


def tellers(client, folder, seed, private=2):
    views = rehearse(client, folder)
    repertoires = [stories.SHARED, *[stories.PRIVATE] * private]
    return [Teller(client, r, views, folder, f"{seed} {n}") for n, r in enumerate(repertoires)]
