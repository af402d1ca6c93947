"""Rewrites what was said so that it can be read without the conversation."""

import re
from typing import Literal

from cofio_daemon.learn.findings import Finding, Statement
from cofio_daemon.learn.rules.patterns import Context, Reader, pattern
from cofio_daemon.text.english import IRREGULAR_FORMS, STOP_WORDS, word_set

_POINTING = pattern(r"""
    \b(?:(?-i:[Ii]t)|its|they|them|their|he|she|him|his|her|you|your|yours|those|ones)\b
    \b(?:here|there|such|said|former|latter|above|below|else|since then|another|similar|specific)\b
    \b(?:number|option|step|method|idea|design|draft|choice) (?:\d|one|two|three|four)\b(?![.\d])
    \bthe (?:same|other|rest|two|topic)\b  |  \b{unit} later\b  |  \bthese\b(?! days)
    \b(?:the|an?) (?:\w+ )?one(?![\w-])  |  \b(?:one|both|some|any|either|all)$  |  #\d\b
    \b(?:{number} more|a (?:\w+ )?(?:batch|pair|set|bunch|couple|few))(?:$| (?:at|on|from|for|in)\b)
    \b(?:tak|do|attend)ing (?:an? )?(?:\S+-minute |online )?(?:class|session|lesson|course)e?s?\b\
        (?! (?:in|on|about) (?!the |\w+days))
    \bpracti[cs](?:es?|ing) (?:{routine}|for|at|since)  |  \bmore (?:often|frequently|regularly)\b
    \bthis\b(?! (?:{unit}|{calendar}|morning|past|repo|project|codebase))
    (?:^|\b(?:of|to|in|on|at|do|for|use|like|love|with|hate) )that\b  |  \ba different\b
    \bthat\b(?! (?:I|we|is|are|was|were|has|have|do|does|can|\w+s|\w+ed) )
""")
_YOU = pattern(r"\byour?\b")
_LATE_PRONOUN = pattern(r"^((?:\S++ ){4}.*?)\b(?:it|its|them|they|their)\b")
_HEDGE = pattern(
    r"\b(?:maybe|perhaps|probably|possibly|might|hopefully|someday|supposedly|if|whether"
    r"|I (?:think|guess|believe|suppose|hope|wish)|or something|in theory|in my dreams)\b"
)
_FIGURE = pattern(r"""
    \b(?:driv\w+ (?:\w+ ){1,3}(?:crazy|mad|nuts|insane)|devil's advocate|with fire)
    \b(?:married|allergic) to (?:my (?:job|work|desk)|bad|stupid|{fleeting}|{artifact})\b
    \b(?:hate|love) my life\b  |  \bin \w+ ways$  |  \bliv\w+ in (?:an? )?(?:bubble|dream|fantasy)
""")
_DANGLING = pattern(
    r"\b(?:{det}|{be}|and|or|of|to|for|with|about|like|called|named|as|at|not|realized|noticed)$"
)
_FIRST_PERSON = pattern(
    r"(?<![\w'-])(?:(?P<subject>(?-i:I)|we) (?P<adverbs>(?:(?:{adverb}|never|no longer|sometimes) )"
    r"{0,3})(?P<verb>[a-z]+)|(?P<owner>my|our)|myself|me|mine|(?-i:us))(?![\w'-])"
)
_QUOTED = re.compile(r'("[^"]*"|`[^`]*`)')
_INTENSIFIER = pattern(r"\b(?:also|actually|really|just|absolutely|definitely|totally|honestly) ")
_COUPLE = pattern(r"my (\w+) and I ")
_IRREGULAR = {"am": "is", "are": "is", "have": "has", "were": "was"}
_UNCHANGING = IRREGULAR_FORMS.keys() | word_set(
    "was had did can cannot could will would should must may might quit left found put set cut"
)
_NOT_NAMES = STOP_WORDS | word_set("""
    home night nights work school college university town city country general fear hope denial
    free fun money peace pain constant total different several various multiple scale speed least
    now today tomorrow tonight later back soon again sorry fine good great ok okay sure ready done
    glad happy sad tired busy new old stuck lost confused bored sick crazy stupid curious wrong
    right hungry late early alone nobody everyone everybody someone somebody anyone people nothing
    everything something really still always never often usually sometimes maybe please yes one
    first next last pretty quite currently mostly remote remotely hours weekends weekdays bed
    angry awesome amazing nice terrible annoying away off unknown hard long spelled misspelled
    food tips love water success code data config step things thing stuff life time kids men women
    user users assistant lots peanuts small big rural downtown student shared production staging
    main master lunch dinner urgent important unacceptable
""")
_PARTICLES = word_set("of de da del van von der den upon la and")
_MOST_WORDS = 26


def stands_alone(text: str) -> bool:
    """Whether it is sure of itself, whole, and points at nothing outside itself."""
    unquoted = _QUOTED.sub("X", text)
    return text.count(" ") < _MOST_WORDS and not any(
        fault.search(unquoted) for fault in (_POINTING, _HEDGE, _FIGURE, _DANGLING)
    )


def advises_alone(text: str) -> bool:
    """Advice may set a condition, say "you", and refer back to what it has named."""
    named = _LATE_PRONOUN.sub(r"\1X", _YOU.sub("X", text))
    return stands_alone(re.sub(r"(?i)\bif\b", "when", named))


def third_person(text: str, who: str, *, we: str = "the team") -> str:
    """The first mention names the person, and "my" after that as the subject is "their"."""
    subject = None

    def rewrite(said: re.Match[str]) -> str:
        nonlocal subject
        word = (said["subject"] or said[0]).lower()
        person = we if word in ("we", "our", "us") else who
        if said["subject"]:
            subject = subject or person
            return f"{person} {said['adverbs']}{conjugated(said['verb'])}"
        if said["owner"]:
            return "their" if subject == person else f"{person}'s"
        if word == "me" and subject == person:
            return "them"
        return {"myself": "themself", "mine": f"{person}'s"}.get(word, person)

    parts = _QUOTED.split(text)
    parts[::2] = [_FIRST_PERSON.sub(rewrite, part) for part in parts[::2]]
    return "".join(parts)


def conjugated(verb: str) -> str:
    verb = verb.lower()
    if verb in _UNCHANGING or re.search(r"[^e]ed$|..reed$", verb):
        return verb
    if verb.endswith(("s", "sh", "ch", "x", "o")):
        return f"{verb}es"
    return _IRREGULAR.get(verb) or re.sub(r"(?<=[^aeou])y$", "ie", verb) + "s"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def as_name(text: str) -> str | None:
    """Gives "Ghent" for "ghent", and None for words that name nothing."""
    words = text.strip(" ,.").split()
    if words[1:] and words[0].lower() == "the" and not words[1].islower():
        del words[0]
    if not 0 < len(words) <= 5 or words[0].isdigit() or not words[0][0].isalnum():
        return None
    written_as_name = not words[0].islower() and not words[-1].islower()
    if len(words) == 1 or not written_as_name:
        # "New" starts many names of places, and "US" is not "us".
        rest = words[1:] if words[0].lower() == "new" and words[1:] else words
        if words[3:] or any(w.lower() in _NOT_NAMES and not w[1:].isupper() for w in rest):
            return None
    return " ".join(
        word.title() if word.islower() and word not in _PARTICLES else word for word in words
    )


def statement(
    kind: Literal["fact", "preference"], text: str, context: Context, *, team: bool = False
) -> list[Finding]:
    if not stands_alone(text):
        return []
    who = context.speaker or "User"
    their_team = f"{who}'s team" if context.speaker else "the team"
    if not team:
        text = re.sub(r"(?:(?<=named )|(?<=called ))[a-z]+$", lambda name: name[0].title(), text)
    text = _INTENSIFIER.sub("", text)
    if couple := _COUPLE.match(text):
        text = f"{who} and their {couple[1]} {text[couple.end() :]}"
    text = third_person(text, who, we=their_team if team else who)
    return [Statement(kind, capitalised(text))]


def saying(
    kind: Literal["fact", "preference"],
    shape: str = r"\g<0>",
    *,
    team: bool = False,
    unless: re.Pattern[str] | None = None,
) -> Reader:
    """A reader that keeps the clause, or `shape` filled in from it, as a statement."""

    def read(match: re.Match[str], context: Context) -> list[Finding]:
        if unless and unless.search(match[0]):
            return []
        return statement(kind, match.expand(shape), context, team=team)

    return read
