"""Lasting aims, their progress and their end."""

import re
from typing import Literal

from cofio_daemon.learn.findings import Finding, GoalNews, NewGoal
from cofio_daemon.learn.rules.patterns import Context, Grammar, Reader
from cofio_daemon.learn.rules.wording import capitalised, stands_alone, third_person

_GRAMMAR = Grammar(
    we=r"(?:I|we) {adv}",
    we_are=r"(?:I am|we are|I have been) {adv}",
    want=r"""
        {we}(?:want|plan|intend|hope|would like|decided) to
        {we_are}(?:trying|planning|hoping) to
    """,
    my_goal=r"""
        (?:(?:my|our) (?:{word} ){0,3}|(?:the )?(?=goal for))\
        (?:goal|aim|resolution|dream|ambition|objective|target)
    """,
    goal_ahead=r"""
        {my_goal}(?P<span> (?:for|this) (?:{word} ){0,2}?{word})?(?: right now| now)? is to
        (?:my |new )?goal:(?: to)?  |  one of (?:my|our) (?:\w+ )?goals is to
        {we}(?:aim|(?:have )?set (?:myself )?a goal|have a goal|resolved) to
        {we_are}(?:aiming|determined) to
    """,
    # Aims that outlast a conversation even when no date is given.
    lasting=r"""
        learn (?:how )?to (?:play|speak|code|swim|drive|cook|surf|draw)\b
        learn (?!about|more|how|to|from|what|why|the|some|an?\b|new)
        become (?:an? (?!member)|fluent)  |  be (?:fluent|conversational|debt[ -]free)
        lose (?:\S+ )?(?:weight|kg|kilos|pounds|lbs|\d+kg)  |  build muscle  |  retire
        (?:quit|stop) (?:smoking|drinking|vaping|sugar|my job)  |  cut (?:back|down) on
        save (?:up|money|for an?|[$€£]?\d)  |  pay off  |  buy (?:a|my first) (?:house|home|flat)
        run (?:an?|the|my first) (?:\S+ ){0,3}(?:marathon|\d+k)  |  eat (?:healthier|less|more)
        get (?:fit|in(?:to)? shape|better at|promoted|certified|my (?:\S+ ){0,2}(?:degree|licen))
        (?:write|publish|finish) (?:a|my) (?:book|novel|thesis|phd)  |  read (?:more|\d+) books
        get into (?:\w+ ){0,2}(?:school|college|university)  |  (?:find|land|get) a (?:\w+ )?job\b
        (?:sit|take|pass) (?:the|my) (?:{word} ){1,3}exam  |  get out of debt
        (?:start|launch|open) (?:a|my own) {venture}  |  improve my (?:{language}|sleep|fitness)
    """,
    achieve=r"""
        finish|ship|launch|release|complete|reach|hit|pass|publish|migrate|submit|save|read|write
        get|run|lose|grow|move|find a job
    """,
    date=r"""
        (?:the )?(?:end of (?:the )?)?(?:(?:next|this) )?(?:{calendar}(?: \d\w*)?(?:,? \d{4})?\
        |{unit}|20\d\d|\d\w* (?:of )?{calendar}|year[ -]end|my \w+ birthday)
    """,
    span=r"(?:this|next) (?:{unit}|{calendar})|(?:in|within) (?:the next )?(?:{number}|a) {unit}",
    exam=r"(?:the|my|an?) (?:{word} ){0,5}?(?:exams?|certification|(?-i:[A-Z]{3,}))",
    no_goal=r"""
        (?:\w+ )?(?:{passing}|{artifact}|lunch|dinner|breakfast|eating)
        (?:on|in|at|with|up|by|off|out|away)\b
    """,
    about=r"(?P<about>(?!{no_goal})(?:{word} ){0,7}?{word})(?:,? (?:{when}|for now|at last))?",
    it_is=r"(?=the |my |our ){about} is {adv}",
    share=r"""
        (?:about |around |roughly |over )?(?:(?P<percent>\d\d?|100) ?(?:%|percent)\
        |(?P<fraction>half|a third|a quarter|two thirds)(?: ?way| of the way)?)
    """,
    finished=r"""
        finished|completed|achieved|reached|passed|shipped|launched|submitted|paid off
        ran(?=.*(?:marathon|\dk))|hit(?=.* goal)|am {adv}done with
    """,
    gave_up=r"""
        {we}(?:gave up|have given up|abandoned|cancell?ed|no longer want to)
        {we}dropped(?=.* (?:plan|goal)$)
        {we_are}(?:giving up|no longer (?:training for|trying to|saving for|learning))
    """,
)
_DUE = _GRAMMAR.pattern(r"(.+?),? (?:(?:by|before|in|on|until) ({date})|({span}))")
_AFTERTHOUGHT = _GRAMMAR.pattern(
    r", \w+ing .*| (?:lately|recently|for (?:a while|.+ now)|in the (?:last|past) .+)(?: now)?$"
)
_PERIOD = _GRAMMAR.pattern(r"(?:this|next) {unit}|{calendar}|20\d\d")
_FRACTIONS = {"half": 0.5, "a third": 1 / 3, "a quarter": 0.25, "two thirds": 2 / 3}


def _aim(verb: str = "") -> Reader:
    def read(match: re.Match[str], context: Context) -> list[Finding]:
        aim, due = verb + _AFTERTHOUGHT.sub("", match["aim"]), None
        if not stands_alone(aim):
            return []
        if dated := _DUE.fullmatch(aim):
            aim, due = dated[1], dated[2] or dated[3]
        elif period := _PERIOD.search(match.groupdict().get("span") or ""):
            due = period[0]
        # "Reach 50" does not say of what.
        if re.fullmatch(r"\w+ (?:to )?[\d,]+", aim):
            return []
        return [NewGoal(capitalised(third_person(aim, "User")), due)]

    return read


def _news(state: Literal["active", "blocked", "paused", "done", "dropped"] | None) -> Reader:
    def read(match: re.Match[str], context: Context) -> list[Finding]:
        said = match.groupdict()
        share = int(said["percent"]) / 100 if said.get("percent") else None
        share = _FRACTIONS.get((said.get("fraction") or "").lower(), share)
        about = re.sub(r"(?i)^(?:the|my|our|an?) ", "", said["about"])
        return [GoalNews(about, share, state)] if stands_alone(said["about"]) else []

    return read


_rules = _GRAMMAR.rules

RULES = (
    *_rules(
        _aim(),
        r"""
        {goal_ahead} (?P<aim>(?!.*\b{artifact}).+)
        {want} (?P<aim>{lasting}.*)
        (?:{want}|{we}(?:need|have) to) (?P<aim>{achieve} .*(?:by|before) {date})
        """,
    ),
    *_rules(_aim("work "), r"{we_are}working (?P<aim>towards? .+)"),
    *_rules(_aim("train "), r"{we_are}training (?P<aim>(?:for|to run) .+)"),
    *_rules(_aim("save "), r"{we_are}saving (?P<aim>(?:up )?(?:for|to buy) .+)"),
    *_rules(
        _aim("prepare "),
        r"""
        {we_are}(?:studying|preparing|revising) \
            (?P<aim>for {exam}(?: (?:in|on|next) [\w ]+)?)(?:, .+)?
        """,
    ),
    *_rules(
        _news(None),
        r"""
        {we_are}{share} (?:through|done with|finished with|into|to) {about}
        {it_is}{share} (?:done|complete|finished|there)
        """,
    ),
    # An end may be a fact as well.
    *_rules(_news("done"), r"{we}{finished} {about}", last=False),
    *_rules(_news("done"), r"{it_is}(?:done|finished|complete|shipped)(?: now)?"),
    *_rules(_news("dropped"), r"{gave_up}(?: on)? {about}", last=False),
    *_rules(
        _news("paused"),
        r"""
        (?:{we}(?:have )?put|{we_are}putting) {about} on (?:hold|pause)\b.*
        (?:{we}paused|{we_are}(?:pausing|taking a break from)) {about}
        {it_is}(?:on hold|paused)\b.*
        """,
    ),
    *_rules(_news("blocked"), r"{it_is}blocked(?: (?:on|until|by) .+)?"),
    *_rules(_news("blocked"), r"{we_are}blocked on {about}"),
    *_rules(_news("active"), r"(?:{we}resumed|{we_are}(?:resuming|back to(?= \w+ing))) {about}"),
)
