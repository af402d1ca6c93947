"""The task at hand, the things that come up in it, and whether the last attempt worked."""

import re

from cofio_daemon.learn.findings import Finding, Report, WorkingValue
from cofio_daemon.learn.rules.patterns import Context, Grammar
from cofio_daemon.learn.rules.wording import capitalised, stands_alone, third_person

_MENTIONS = {
    "url": re.compile(
        r"https?://(?!www\.w3\.org/\d|\S{0,300}\.(?:jpe?g|png|gif|webp)\b)"
        r"[^\s<>\"'`)]{3,300}(?<![.,;:!?\]])(?<!-)(?!-)"
    ),
    "path": re.compile(
        r"(?<![^\s`\"'(])(?:(?:~|\.\.?|/[\w.-]++)(?:/[\w.-]*[\w-])+|[A-Z]:(?:\\[\w.-]*\w)+"
        r"|(?![\w.-]*\.(?:com|org|net|io|js)/)(?:[\w.-]++/)+[\w.-]*\w\.[a-z]{1,5}\b(?-i:(?<![A-Z]\w{3}\.js)(?<!Vue\.js))"
        r"|[\w-]++\.(?:py|tsx?|rs|go|java|rb|toml|ya?ml|json|sql|sh|md|cpp|ini|conf)\b)"
    ),
    # Standards, models and diseases are written like tickets.
    "identifier": re.compile(
        r"(?<![\w/-])(?!(?:UTF|ISO|SHA|AES|RSA|GPT|COVID|SARS|RFC|IEEE|UTC|GMT|TLS|HTTP|MD|ICD|DSM"
        r"|PEP|CC|BERT|RS|EN|BS)-)(?:CVE-\d{4}-\d++|[A-Z]{3,10}-\d{1,6})(?![\w-])"
        r"|\b(?i:pr|issue|ticket|bug) #\d{1,7}\b"
    ),
}
_MARKED = re.compile(r"(?<!\S)(?:[A-Za-z]++ #\d++|[^\s./\\-]*+[./\\-]\S++)")
# A ticket stands where a name would, so "the MIMIC-3 dataset" and "a Cuisinart DCC-3200" are none.
_LOOKALIKE = re.compile(
    r"\b(?:(?:[Tt]he|[Aa]n?|[Mm]y|(?<=[a-z] )(?!Jira|Linear)[A-Z][a-z]++) [A-Z]{3,10}-\d++"
    r"(?! (?:ticket|issue|bug|branch|fix|story|epic|task|PR)\b)"
    r"|[A-Z]{3,10}-\d++(?= (?:data|model|standard|protocol|score|scale|vs)))"
)
# Names are mostly numbered from one, and few tickets are.
_LOW_NUMBER = re.compile(r"(?<!\S)[A-Z]{3,10}-\d(?![\w/-]|\.\w)")
_ON_TICKETS = re.compile(
    r"\b(?:ticket|issue|bug|jira|linear|pr|fix|clos|see|work\w* on|pick\w* up|assign|block|fail)",
    re.IGNORECASE,
)
_MOST_MENTIONS = 3


def mentions(text: str) -> list[Finding]:
    """More than a few of one sort are a listing, in which none is the matter at hand."""
    found: list[Finding] = []
    if not _ON_TICKETS.search(text):
        text = _LOW_NUMBER.sub("", text)
    text = " ".join(_MARKED.findall(_LOOKALIKE.sub("", text)))
    for slot, shape in _MENTIONS.items():
        values = list(dict.fromkeys(shape.findall(text)))
        if len(values) <= _MOST_MENTIONS:
            found += [WorkingValue(slot, value) for value in values]
    return found


def _task(match: re.Match[str], context: Context) -> list[Finding]:
    task = match["task"]
    if not stands_alone(task):
        return []
    task = third_person(task.removeprefix("working on "), "User")
    return [WorkingValue("task", capitalised(task))]


_GRAMMAR = Grammar(
    busy=r"""
        working on|debugging|fixing|refactoring|implementing|migrating|investigating|porting
        troubleshooting|rewriting|building|developing|setting up|writing(?= {det})
        trying to (?:fix|debug|deploy|implement|migrate|configure)
    """,
    no_task=r"""
        (?:\w+ )?(?:something|things|stuff|dinner|lunch|\w+ache)\b|myself|up\b
        this\b|{det} \w*? ?(?:project|product|task)(?: {when})?$
        (?:multiple|several|various)\b  |  .*\bmy skills$
    """,
    it=r"that|this|it|(?:the|your|that) (?:\w+ )?(?:fix|change|command|patch|solution|script)",
    checks=r"(?:all )?(?:the )?(?:tests?|build|ci|pipeline|deploy|everything)",
    service=r"(?:the |my )?(?:internet|wi-?fi|connection|site|app)",
    rest=r"""
        (?: (?:now|again|perfectly|great|fine|like a charm|for me|this time|either|at all)){0,3}\
        (?:, .*)?
    """,
    getting=r"(?:I (?:am )?)?(?:still )?(?:get|getting|got|see|seeing)",
    worked=r"""
        {it} {adv}(?:worked|did (?:it|the trick)|(?:fixed|solved) (?:it|the \w+))
        (?:{it} |everything )?(?:works|(?:is )?(?:working|fixed))(?= now| perfectly| like)
        it (?:compiles|builds|runs|passes|loads|starts)(?= now| fine)
        (?:now )?it works|worked|fixed$|problem solved|the (?:error|bug) is gone
        (?:(?:it is|its|that is) )?(?:all (?:sorted|fixed|working)|(?:sorted|resolved)(?= now))
        (?:it is|its|we are|I am|{service} is) back (?:up|online)
        {checks} (?:are |is )?{adv}(?:pass(?:es|ed|ing)?|green|succeeded)
    """,
    failed=r"""
        (?:{it} |{checks} )?(?:is |are )?still (?:fail|broken|crash|not working|red\b|no luck).*
        (?:{it} |{checks} )?(?:still )?(?:did|does) not (?:work|help|fix (?:it|the \w+))
        {it} (?:failed|made it worse|broke (?:it|the \w+)|is not working)|no (?:luck|dice)
        (?:{it} |its |{service} )?(?:is )?still (?:down|offline|dropping|cutting out|happening)
        still no (?:internet|wi-?fi|signal|connection|sound|picture|power)
        (?:{getting} |still )?(?:the )?same (?:error|failure|crash)\b.*
        (?=.{0,5}still){getting} .*(?:error|exception|\b[45]\d\d\b).*
    """,
)

RULES = (
    *_GRAMMAR.rules(
        _task,
        r"""
        (?:I am|we are|I have been(?= working| debugging)) {adv}(?:in the middle of )?\
            (?P<task>{busy} (?!{no_task}).+?)(?: {when})?
        """,
    ),
    *_GRAMMAR.rules(lambda match, context: [Report(True)], r"{worked}{rest}"),
    *_GRAMMAR.rules(
        lambda match, context: [Report(False)], r"(?:(?:tried \w+|same thing),? )?{failed}{rest}"
    ),
)
