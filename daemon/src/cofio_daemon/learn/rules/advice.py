"""Standing rules for the assistant, and lessons."""

import re

from cofio_daemon.learn.findings import Finding, Statement
from cofio_daemon.learn.rules.patterns import Context, Grammar
from cofio_daemon.learn.rules.sentences import bare
from cofio_daemon.learn.rules.wording import advises_alone, capitalised, saying, third_person
from cofio_daemon.text.english import STOP_WORDS

_GRAMMAR = Grammar(
    courtesy=r"""
        please|just|(?:can|could|would|will) you|you (?:should|must|will|need to|have to|are to)
        I (?:want|need|would like) you to|make sure (?:you|to)|be sure to|remember to|try to
    """,
    address=r"(?:{courtesy} ){0,3}",
    # What follows "always" or "never" in a remark, such as "never heard of it".
    no_verb=r"""
        (?:\w+(?:ing|ly|ful|ous|ble|ive|[^su]s)|{past}|{adverb}|mind|again)\b
        (?:good|nice|great|fun|happy|glad|best|better|easy|hard|late|ready)\b
        (?:one|forget|trust|know|get|want|need|like|love|feel|seem|wonder|think|struggle|worth)\b
        (?:lose|fear|believe|underestimate|judge|regret|doubt|{stop_word})\b
        \w+ (?:to|for|when|if|about)\b
    """,
    stop_word="|".join(sorted(STOP_WORDS)),
    verb=r"{imperative}|(?!{no_verb})(?-i:[a-z][a-z-]+)",
    always=r"(?:always|never(?:,? ever)?|do not ever) {verb} .+?",
    order=r"""
        (?:(?:always|never|only|do not(?: ever)?) {verb}|{imperative}) .+
        no (?:more )?\w+(?: \w+)?
    """,
    # What a program does by itself, with no object. People who complain often drop its -s.
    behaves=r"""
        (?:(?:re)?(?:start|boot|load|open|connect)|launch|run|work|close|stop|finish|end|respond\
        |return|recover|sync|update|build|print|fail|crash|freeze|hang|show|come|turn|wake|shut)\
        (?: (?:up|on|off|back|down))?
    """,
    condition=r"(?:when|whenever|if|before|after|in|for(?! example| instance)) [^,]+?",
    occasion=r"\w+ (?:time )?(?:you|I (?:ask|say|send|paste|give|share)) [^,]+?",
    learned=r"(?:(?:I|we) (?:have )?{adv})?learn(?:ed|t)",
    heading=r"""
        (?:the |a |my |one |key |big |main )*(?:lessons?(?: learn(?:ed|t))?|takeaway\
        |moral of the story|note to self)(?: (?:here|today|from [^:,]{1,40}?))?
    """,
    lesson_ahead=r"""
        {heading}(?: ?[:,-]| (?:is|was) (?:that|(?=to |never |always )))
        (?:{learned}|(?:I|we) found out) the hard way(?: that|[:,])?
        {learned} (?:that )?(?:you should )?(?=(?:to )?(?:never|always|not to) )
        til(?: that|:)?(?= )  |  we (?:have )?learn(?:ed|t) that
        {learned} (?:that )?(?=(?:you|we) (?:have to|need to|must|cannot|should) )
        (?:it )?turn(?:s|ed) out,?(?: that)?(?= the .+ (?:was|is|were) (?:caused by|due to) )
    """,
)
# Sayings, and sentences such as "return early is bad advice" that only start like an order.
_NO_ORDER = _GRAMMAR.pattern(r"""
    ^(?:(?!that|if|wh\w+|unless|sure|it|you|they|I\b)\S++ )+(?:is|are)\b
    \b(?:say never|give up|let me down|bright side|be (?:yourself|the same)|look back)\b
    \b(?:stop (?:learning|dreaming|believing|trying)|do)$
    \b(?:be|keep|start|end|make) (?:up|me|getting|forgetting)\b
    ^(?:always|never) {behaves}(?: (?:again|any ?more|properly|at all|since|now))*$
""")
# After a report of a fault, "never start after the update" goes on with the report.
_FAULT = _GRAMMAR.pattern(r"""
    \b(?:crash(?:e[ds]|ing)|fr(?:oze|eezes)|h(?:ung|angs)|died|stopped working)\b
    \b(?:is|was) (?:broken|stuck|buggy|useless|dead)\b
""")
_MISBEHAVES = _GRAMMAR.pattern(
    r"(?:always|never) {behaves} (?:again|after|since|when|on|at|for me|in the middle)\b"
)
# In "tell me how to avoid blisters in the future", the future is not that of the order.
_QUERY = _GRAMMAR.pattern(r"\b(?:how|what|tips|advice|ways|ideas|about)\b.* (?:forward|future)$")


def _rule(match: re.Match[str], context: Context) -> list[Finding]:
    said = match.groupdict()
    order = re.sub(r"(?i)^(?:do not|never,?) ever\b", "never", said["order"])
    text = f"{said['when']}, {order}" if said.get("when") else order
    if not advises_alone(text) or _NO_ORDER.search(order) or _QUERY.search(match[0]):
        return []
    if _MISBEHAVES.match(match[0]) and any(map(_FAULT.search, context.nearby)):
        return []
    return [Statement("rule", capitalised(third_person(text, "the user")))]


def _lesson(match: re.Match[str], context: Context) -> list[Finding]:
    text = re.sub(r"^not to ", "do not ", bare(match["lesson"])).removeprefix("to ")
    if text.count(" ") < 2 or not advises_alone(text):
        return []
    return [Statement("lesson", capitalised(third_person(text, context.speaker or "User")))]


RULES = _GRAMMAR.rules(
    _rule,
    r"""
    {standing}[,:]? {address}(?P<order>{order})
    {address}(?P<order>{order})(?<!,),? {standing}
    (?P<order>(?:do not|never) {imperative} .+[^,]),? ever
    (?:(?:new )?rule: )?{address}(?P<order>{always})
    (?:{standing},? )?(?P<when>{condition}),? (?<!\bI )(?<!\bwe )(?<!they )\
        {address}(?P<order>{always})
    (?:{standing},? (?=when|if)|(?=whenever|every time|each time|any ?time))\
        (?P<when>{occasion})(?:,|(?<=")) {address}(?P<order>{order})
    """,
) + _GRAMMAR.rules(
    saying("preference", r"I want \1"), r"{standing}[,:]? I (?:want|would like) (?!to |you )(.+)"
)

#: A polite order is the one question that teaches. These read a whole sentence.
REQUESTS = _GRAMMAR.rules(
    _rule,
    r"""
    (?=(?:can|could|would) you ){address}(?P<order>{always})(?: {standing})?
    (?=(?:can|could|would) you ){address}(?P<order>{order}) from now on
    """,
)

#: These read a whole sentence too, since a lesson often has a condition or a reason.
LESSONS = _GRAMMAR.rules(
    _lesson,
    r"""
    (?:[^,]{0,80}+, )?{lesson_ahead} ?(?P<lesson>.+)
    (?:turns out )?(?P<lesson>.+)(?:,| -) lesson learn(?:ed|t)
    """,
)
