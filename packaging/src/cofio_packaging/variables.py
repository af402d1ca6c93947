"""The user's file of variables for the daemon, such as keys. A service sees no shell's."""

from pathlib import Path

from cofio.errors import InvalidInput


def variables_file() -> Path:
    return Path.home() / ".config/cofio/service.env"


def read_variables() -> dict[str, str]:
    if not (path := variables_file()).exists():
        return {}
    # Its `dotenv_values` would pass over a bad line.
    from dotenv.parser import parse_stream

    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = list(parse_stream(file))
    except OSError as error:
        raise _unfit(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise _unfit(f"{path} is not UTF-8; save it as UTF-8") from None
    for key, value, (text, first), failed in lines:
        if failed or "\0" in text or (key is not None and (value is None or "=" in key)):
            number = first + text[: len(text) - len(text.lstrip())].count("\n")
            raise _unfit(f"{path}: line {number} is not of the form NAME=value")
    return {line.key: line.value or "" for line in lines if line.key}


def _unfit(message: str) -> InvalidInput:
    return InvalidInput(message, "BAD_SETTINGS")
