"""Says a memory as its user would, to ask about it, and as the assistant would, to answer."""

import re

from cofio_daemon.claims.wordings import LEAD_INS
from cofio_daemon.domain.details import ConceptDetails, StrategyDetails
from cofio_daemon.domain.memory import Memory
from cofio_daemon.domain.merit import merit
from cofio_daemon.quiz.clauses import ADVERBS, AUXILIARIES, base_of, is_order, lowered

_SLOTS = {"location": "I live in", "employer": "I work at", "languages": "I speak"}
# "User sessions are kept" is not about the user.
_USER = re.compile(
    r"\b(?:[Tt]he [Uu]ser|User|^user)(?:(?P<owns>'s)"
    r"|(?= (?:before|about|for|to|when|if|in|with)\b|[.,]|$)"
    rf"|(?P<adverbs>(?: (?:{'|'.join(ADVERBS)}|no longer))*+) (?P<verb>[a-z']++)"
    r"(?P<next> (?:are|is|must|expire)\b)?)"
)
_UNSAID_USER = re.compile(
    r"^(?:Prefers|(?:Disl|L)ikes|Loves|Enjoys|Hates|Lives|Works|Has|Is|Uses|Wants|Needs|Speaks"
    r"|Plays|Drives|Owns|Eats|Drinks|Does(?:n't| not))(?= (?!are |is )[^?]+$)"
)
_AGREEING = {"is": "am", "isn't": "am not", "has": "have", "hasn't": "haven't", "doesn't": "don't"}
_TURNED = {
    "i am": "you are", "i was": "you were", "i": "you", "me": "you", "my": "your", "mine": "yours",
    "myself": "yourself", "you are": "I am", "your": "my", "you": "I",
}  # fmt: skip
_PERSON = re.compile(rf"(?<![\w/.-])(?:{'|'.join(_TURNED)})(?![\w/-]|\.\w)", re.IGNORECASE)
_OCCASION = re.compile(r"(?:When|Whenever|If|Before|After|In|For|From now) [^,]+, ")
_QUOTED = re.compile(r'("[^"]*"|`[^`]*`)')
_SETTING = re.compile(r"((?:[\w.-]+ ){0,3}?[\w.-]+)(?: ?= ?|: )((?:\S+ ){0,2}\S+)")
_LONG_FORMS = {"'m": " am", "'ve got": " have", "'ve": " have", "'re": " are", "'ll": " will"}


def setting_of(memory: Memory) -> tuple[str, str, str] | None:
    """For a value under a name: "my shoe size", "is", "43"."""
    text = " ".join(memory.text.split())
    if memory.slot is not None:
        name = "my job" if memory.slot == "role" else f"my {_spaced(memory.slot)}"
        value = re.sub(r'^\[|\]$|"', "", text) if text.startswith('["') else text
    elif isinstance(concept := memory.details, ConceptDetails) and ": " in text:
        name, _, value = text.removesuffix(f" ({concept.description})").partition(": ")
        name = "the " + re.sub(r" \((.*)\)", r" for \1", name)
    elif memory.details is not None or re.match(r"(?i)(?:I|we|user)\b", text):
        return None
    elif (pair := _SETTING.fullmatch(text)) and pair[1].lower() not in {*LEAD_INS, "todo"}:
        name, value = lowered(pair[1]), pair[2]
        name = name if re.search(r"[_.]|^(?:the|my|our) ", name) else f"the {name}"
    elif memory.key and text.count(" ") < 2:
        name, value = re.sub("^the user ", "my ", f"the {_spaced(memory.key)}"), text
    else:
        return None
    return name, "are" if re.search(r"^\S+ .*[^sui]s$", name.split(" for ")[0]) else "is", value


def as_user(memory: Memory) -> str:
    if setting := setting_of(memory):
        lead = _SLOTS.get(memory.slot or "")
        return f"{lead} {setting[2]}" if lead else " ".join(setting)
    text = " ".join(memory.text.replace("’", "'").split())
    text = re.sub(r"\bi\b(?![./])", "I", text)
    text = re.sub(r"\b(I|[Ww]e)('m|'ve got|'ve|'re|'ll)", lambda m: m[1] + _LONG_FORMS[m[2]], text)
    text = _UNSAID_USER.sub(lambda verb: f"User {verb[0].lower()}", text)
    text = re.sub(r"^(?:Chose|Decided|Switched)\b", lambda verb: f"We {verb[0].lower()}", text)
    if (mine := _USER.sub(_first_person, text)) != text and mine.startswith("I "):
        mine = re.sub(r"\bthem(?=self)|\btheir\b", "my", mine)
        # "User plays the cello and sings" has a second verb to agree.
        mine = re.sub(r"\b(and|but) ([a-z]+s|doesn't)\b(?= )", _second_verb, mine)
    return mine


def as_assistant(memory: Memory) -> str:
    text = as_user(memory)
    if isinstance(memory.details, StrategyDetails) and merit(memory) < 0.5:
        # Its text names the approach and leaves out that it failed.
        text = text.replace(": ", ", this did not work: ", 1)
    elif memory.details is None:
        lead = found[0] if (found := _OCCASION.match(text)) else ""
        if is_order((order := text.removeprefix(lead)).split(), memory.kind):
            order = re.sub(r"(?i)^(?:don't|do not)\b", "not", re.sub("(?i)^please ", "", order))
            text = f"{lead}you should {order[0].lower()}{order[1:]}"
    parts = _QUOTED.split(text)
    parts[::2] = [_PERSON.sub(_turned, part) for part in parts[::2]]
    text = "".join(parts)
    text = text[0].upper() + text[1:] if re.match(r"[a-z']+ ", text) else text
    return text if text.endswith((".", "!", "?")) else f"{text}."


def _spaced(key: str) -> str:
    return re.sub(r"[._:/-]+", " ", key)


def _agreeing(verb: str) -> str:
    return _AGREEING.get(verb) or (verb.endswith("s") and verb != "was" and base_of(verb)) or verb


def _second_verb(found: re.Match[str]) -> str:
    is_verb = found[2] in _AGREEING or base_of(found[2], guess=False)
    return f"{found[1]} {_agreeing(found[2])}" if is_verb else found[0]


def _first_person(user: re.Match[str]) -> str:
    if not (verb := user["verb"]):
        return "my" if user["owns"] else "me"
    inflected = verb.endswith(("ed", "n't", "read")) or base_of(verb) not in (None, verb)
    if user["next"] or not (inflected or verb in AUXILIARIES):
        return user[0]
    return f"I{user['adverbs']} {_agreeing(verb)}"


def _turned(person: re.Match[str]) -> str:
    word, before = person[0].lower(), person.string[max(0, person.start() - 9) : person.start()]
    if word == "you" and re.search(r"\b(?:to|for|with|ask|tell|give|send|show|want) $", before):
        return "me"
    # Without regard to case, "i" also matches the Turkish ones.
    return person[0] if person[0] in ("ME", "MY") else _TURNED.get(word, person[0])
