"""The public names, which a release may add to but not take from.

Each module lists those of one surface. An entry is a name, followed by the facts about it that
callers rely on. A parameter is written `owner(name)`, and a member `owner.name`.
"""

from collections.abc import Iterator

Entries = Iterator[tuple[str, ...]]

#: The one fact that may be dropped, and may not be gained.
REQUIRED = "required"
