"""Short ways to say something to a daemon, and to see what it then holds."""

import cofio
from tests.daemons import wait_for


def say(memory, text, session_id="s"):
    """Returns the stored message."""
    return memory.record_turn(text, session_id=session_id).messages[0]


def say_on(memory, day, text):
    [message] = memory.conversation("s").add_messages([cofio.Message("user", text, None, day)])
    memory.learn(message)
    return message


def texts(memory, *kinds, **filters):
    return sorted(each.text for each in memory.list(kinds=list(kinds) or None, **filters))


def exported(memory):
    """Every version of every memory, as one text."""
    versions = (each for record in memory.export() for each in (*record.history, record.memory))
    return "\n".join(f"{each.text} {each.details}" for each in versions)


def finish_jobs(memory):
    wait_for(lambda: not memory.admin.status().pending_jobs)
