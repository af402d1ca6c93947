"""The version of the store's format."""

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.store.place import Place

FORMAT = 1
FORMAT_FILE = "FORMAT"


def is_stamped(place: Place) -> bool:
    """Refuses a later release's store before anything touches it."""
    if (found := place.read(FORMAT_FILE)) is None:
        return False
    if not found.strip().isdigit():
        message = f"it should hold the store's format, such as {FORMAT}"
        raise CannotStart(f"{place.url}/{FORMAT_FILE} is damaged: {message}")
    check_format(int(found), place.url)
    return True


def stamp(place: Place) -> None:
    if not is_stamped(place):
        place.write(FORMAT_FILE, b"%d\n" % FORMAT)


def check_format(found: int, of: object) -> None:
    if found > FORMAT:
        raise CannotStart(
            f"{of} has format {found}, written by a newer Cofio; this one reads up to "
            f"format {FORMAT}. Upgrade Cofio. It was not touched."
        )
