"""How the speaker's team works, and how its systems are set up."""

from cofio_daemon.learn.rules.patterns import Grammar
from cofio_daemon.learn.rules.wording import saying

_GRAMMAR = Grammar(
    practice=r"""
        (?:use|deploy|release|ship|host|store|follow|track|meet|target|support) {general}
        (?:squash|sell|allow|require|enforce|keep(?! \w+ing| in )|run(?! into| out)) {thing}
        write (?:\w+ ){1,2}in .+  |  are using (?:{name}|{technology}).*
        (?:do|have)(?! been| had| not)(?=.* {routine}) {thing}
        work (?:in|from) {thing}  |  (?:work|are fully) remote(?:ly)?  |  are on {technology}.*
        have \d+ (?:employees|engineers|developers|customers)\b.*
        are an? (?:{word} ){0,2}(?:team|startup|company|agency|shop|non-?profit)\b.*
    """,
    general=r"(?!the [a-z]+$){thing}",
    setting=r"port|url|host|name|version|timeout|(?:rate )?limit|region|keys?",
    subject=r"""
        (?:(?:the|our|my) (?:{word} ){0,2}?|this (?=repo|project|codebase))?{system}(?: {setting})?
        our (?:{word} ){0,2}{word}(?= (?:uses|runs on|is (?:written|hosted)))
        our (?:{word} ){0,2}{word}(?= \w+s {routine})  |  all (?:\w+ )?\w+s(?= are (?:stored|kept))
        prs|redis|postgres|nginx
    """,
    setup=r"""
        (?:listens?|runs?) (?:on|at|in|with|every|nightly|daily)|uses?|depends? on|requires?
        lives? (?:in|at|on|under)|targets?|deploys? (?:to|on|via|from)|talks? to|meets?
        go(?:es)? (?:to|out|through)|stores?|supports?|owns?|makes(?= \w+ ?\w*s$)|sells
        (?:ends?|starts?|happens?|rotates?|expires?|launches|changes) (?:in|on|at|every|after)
        (?:needs?|has)(?= {number} (?!{passing}))
        {be} (?:written|hosted|built|stored|deployed|located|kept|managed|based|called|named|pinned)
        {be} (?:due|owned|served|configured|defined)
        {be}(?= (?:(?:at|on|in) )?(?:\w+days|port|every|\S*/))
        {be}(?= {adv}(?:(?:at|on|in|next) )?(?:{number}|{proper}|{calendar}|{technology}))
    """,
    # A setup has a name, a number or a path in it. "The job runs in a loop" is a complaint.
    exact=r"""
        (?<=company )|(?<=team )
        (?=.*(?:\d|[/_.]\w| {capital}|\b(?:{technology}|{calendar}|{number}|{routine}|team)\b))
        (?=is (?:called|named))
    """,
)
_FOR_NOW = _GRAMMAR.pattern(
    r"\b(?:today|tomorrow|right now|again|twice$|too \w+|a lot|so much|\d+ing|slow|down)\b"
)

RULES = _GRAMMAR.rules(
    saying("fact", team=True, unless=_FOR_NOW),
    r"""
    we {adv}(?:{not} )?{adv}{practice}
    {subject} {exact}(?:{not} )?{adv}{setup} .+
    """,
)
