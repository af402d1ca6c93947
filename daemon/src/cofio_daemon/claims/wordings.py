"""English wordings and the plainer ones that they are read as, and the words of grammar.

A table's entry is `plain: wording, wording`. A trailing `+` marks a verb, which may take an -s.
"""

import re

from cofio_daemon.text.english import word_set


def table(entries: str) -> dict[str, list[str]]:
    lines = entries.replace(",\n", ",").strip().replace("\n", "|").split("|")
    found: dict[str, list[str]] = {}
    for name, items in (line.split(":") for line in lines):
        found.setdefault(name.strip(), []).extend(map(str.strip, items.split(",")))
    return found


# These lose no information, so texts that differ only by them are merged.
EQUIVALENTS = table("""
    user: i, me, myself | user 's: my | we: us | we 's: our | is: am, are | was: were
    can not: cannot | not: do not, does not | like+: enjoy+ | not like+: dislike+
    live+ in: reside+ in | require+: need+ | is named: is called, 's name is | children: kids
    child: kid | favorite: favourite | color: colour | timezone: time zone | mother: mom, mum
    father: dad | postgres: postgresql | go: golang | kubernetes: k8s | javascript: js
    typescript: ts | dr: doctor | apartment: flat | movie: film | movies: films | mongo: mongodb
    node: node.js, nodejs | database: db | repo: repository | production: prod | anymore: any more
    daily: every day, each day, once a day | nightly: every night, each night
    weekly: every week, each week, once a week | monthly: every month, each month, once a month
    yearly: annually, every year, once a year | hourly: every hour | 2 times: twice
    1st: first | 2nd: second | 3rd: third | 4th: fourth | 5th: fifth | 6th: sixth
    7th: seventh | 8th: eighth | 9th: ninth | 10th: tenth | 11th: eleventh | 12th: twelfth
    new york: nyc, new york city | uk: united kingdom | usa: united states, america
""")

_SUBJECT = r"^(?!(?:not|never|only|nobody|few) )((?:the |user 's |we 's )?\S+)"
# After these, "to" may say where: "prefers flights to Rome".
_TAKES_TO = """
    flight trip train bus ferry route road drive ride walk commute visit travel access call email
    message letter reply replie answer response change update link approach solution payment
    donation commit pushe write close next
"""
# These lose nothing either, but only in their place. They rewrite a line of words.
_EQUIVALENTS_IN_PLACE = [
    # "Not really" is weaker than "not", so stress is dropped only straight after the subject.
    (
        rf"{_SUBJECT} (?:really|truly|definitely|absolutely|genuinely|honestly)"
        r"(?= (?:not )?(?:like|love|hate|prefer|want|require)s? )",
        r"\1",
    ),
    (rf"{_SUBJECT}(?: is( not)? using|( not)? uses?) ", r"\1\2\3 use "),
    (rf"{_SUBJECT}(?: is living| lives?) in ", r"\1 live in "),
    (rf"{_SUBJECT}(?: is working| works?) (at|for) ", r"\1 work \2 "),
    (
        rf"{_SUBJECT} (prefers? (?:(?!to |over )\S+ ){{0,2}}"
        rf"(?!(?:{'|'.join(_TAKES_TO.split())})s? |to |\w+ing to (?!\w+ing\b))\S+) "
        r"(?:to|rather than|instead of) (?!.*\b(?:to|over|be)\b)",
        r"\1 \2 over ",
    ),
]


def in_plain_words(line: str) -> str:
    for pattern, plain in _EQUIVALENTS_IN_PLACE:
        line = re.sub(pattern, plain, line)
    return line


# These keep enough to tell a disagreement, but not enough to merge.
READINGS = table("""
    now: currently, actually, anymore, any longer, nowadays, these days, from now on, as of today,
        recently, lately, last week, last month, this month, this year, going forward,
        in fact, after all, correction, instead, for good, finally
    now do: feel free to
    now not: no longer, no more | not: never, no, neither, not any, must not, should not
    maybe: might, could, would, perhaps, probably, possibly, sometimes, occasionally, often, may be,
        not always, not usually, not very, not completely, not only, not just, 1 of
    really: very much | 100: a hundred | 1000: a thousand | afraid: scared, frightened, terrified
    pr: pull request, pull requests, prs | netherlands: holland | fixed: healed, repaired
    also: as well, additionally, in addition, another | formerly: used to, previously
    is used for: is used to | is: will be, happen+, occur+, take+ place, is held, is located,
        is set to, is scheduled, is planned, is situated, is kept in, equal+, fall+ on
    now is not on: came off, went off | is not a: is a non | is not: is non
    is: is due | deadline: due date
    now is defunct: died, has died, passed away, was cancelled, is cancelled, has been cancelled,
        was canceled, was removed, has been removed, was shut down, was decommissioned
    is on: is scheduled for, is planned for, is set for
    like+: love+, adore+, is a fan of, is a big fan of, is fond of, is into, is keen on
    not like+: hate+, detest+, loathe+, despise+, can not stand, is not a fan of, is not into
    prefer+: would rather, would prefer, favor+, favour+ | not use+: avoid+ using
    over: instead of, rather than, in place of, in favor of, in favour of
    live+ in: is based in, is based out of, now settled in | moved: relocated, emigrated
    work+ at: work+ for, is employed by, is employed at, is working for, is an employee of
    is: work+ as, is working as, is employed as | now is: became, has become, got promoted to,
        was promoted to, turned
    now work+ at: started at, started a job at, started a new job at, got a job at,
        got a new job at, took a job at, has a new job at, have a new job at, was hired by,
        got hired by
    left: quit job at, quit user 's job at, quit their job at, quit his job at, quit her job at,
        left their job at, left user 's job at, left his job at, left her job at, resigned from,
        was laid off from, got laid off from, was fired from, got fired from, retired from,
        moved away from, moved out of, graduated from, dropped out of
    now not like+: has gone off, have gone off, is sick of, is tired of, lost interest in
    stopped: quit+, gave up, given up, ceased, cut out | started: began, begun, took up, resumed
    removed: got rid of, dropped, uninstalled, abandoned, ditched, cancelled, canceled
    now not support+: dropped support for, removed support for | have+: has got, have got
    now not date+: broke up with, split up with | now is married: got married
    now is divorced: got divorced | now is engaged: got engaged | is born: was born
    changed: went up, went down, gone up, gone down, pushed back, moved up, brought forward
    switched: switched back, went back, moved over, switched over | wake+: wake+ up, get+ up
    sleep+: go+ to bed, go+ to sleep | enabled: turned on, switched on | reply+: respond+
    disabled: turned off, switched off | remote: remotely, from home, at home
    onsite: on site, in person, in office, from office, at office | fulltime: full time
    parttime: part time | earlybird: morning person, early bird, early riser
    nightowl: night owl, night person | ongoing: in progress, underway
    manager: boss, supervisor
    user is named: call user, user go+ by, user goes by, user prefers to be called
    is written in: is implemented in, is coded in | is built with: is built on, is built using
    now is written in: was rewritten in, has been rewritten in, was ported to
    not have+ siblings: is an only child
    answers: replies, responses | mode: theme | phone: phone number, mobile number
    email: email address, e mail | lead+: is in charge of, is responsible for | years: years old
""")

ARTICLES = word_set("a an")
PREPOSITIONS = word_set("""
    in on at to for from with by of about as over under before after during until since per
    without into onto between via than through within above below named every against near
""")
CONDITIONS = word_set("if when whenever unless while where except that which who")
CLAUSE_ENDS = word_set(". but so because")
AUXILIARIES = word_set("is was be been has have had do does did can will must should shall")
PRONOUNS = word_set("user we he she they you")
VAGUE_SUBJECTS = word_set("he she they it this that these those his her their its someone one some")
FILLERS = word_set("""
    always please really just still very definitely usually generally typically strongly again
    absolutely completely totally officially any both yet btw fyi
""")
LEAD_INS = word_set("update note remember well no yes ok oh sorry important rule fact lesson")
NEGATIONS = word_set("not nicht kein keine mehr ne pas plus non niet inte ikke não nie nunca не")
IRREGULAR_PASTS = word_set("left saw found read put set hit cut got was had did rose sat")

# A sentence whose subject is no pronoun is split at one of these, or else at a guess.
VERBS = """
    live work like prefer want use require run listen support speak know own lead manage maintain
    report drive eat drink take play study teach cost weigh earn pay start end begin open close
    leave arrive depart expire last contain hold allow accept return depend go come meet wake sleep
    smoke wear make help serve send store keep point belong default retry pass fail handle expose
    provide include offer cause improve reduce increase break need target charge ship deploy sit
    renew finish rotate connect get write read stay rent travel commute attend call
    joined left sold replaced stopped
"""
COMMANDS = """
    use keep reply answer write run deploy ask add avoid prefer indent format include send call
    put set make limit wrap sign cite commit push merge squash rebase store log give show address
    retry wait book schedule pin test check name follow speak explain be
"""
ADJECTIVES = word_set("""
    good great bad nice kind strict busy sick ill away happy sad tired old new young big small
    large fast slow quick cheap quiet loud easy hard simple late early tall smart clean safe free
    full empty ready broken fine down up stable secure long short high low hot cold warm funny
    night weekends work home school sea least most english british irish scottish american
    canadian mexican brazilian french german dutch spanish italian portuguese swedish danish polish
    greek turkish russian indian chinese japanese korean thai australian catholic muslim jewish
""")
ADJECTIVE_ENDINGS = ("ed", "ing", "ful", "less", "ous", "ive", "able", "ible", "ly", "ent", "ic")

# The size of each unit in the first one of its dimension.
UNITS = table("""
    duration: 1 s sec secs second seconds, 0.001 ms milliseconds, 60 min mins minute minutes,
        3600 h hr hrs hour hours, 86400 d day days, 604800 week weeks, 2592000 month months,
        31536000 year years yrs
    bytes: 1 byte bytes, 1e3 kb, 1e6 mb megabytes, 1e9 gb gigabytes, 1e12 tb, 1024 kib,
        1048576 mib, 1073741824 gib
    mass: 1 g gram grams, 0.001 mg, 1e-6 mcg, 1000 kg kilo kilos kilograms, 453.6 lb lbs pounds
    length: 1 meter meters metre metres, 0.01 cm, 0.001 mm, 1000 km, 1609 mile miles,
        0.3048 ft foot feet, 0.0254 inch inches
    dollars: 1 $ dollar dollars usd | euros: 1 € euro euros eur | sterling: 1 £ gbp
    percent: 1 % percent
""")
MULTIPLES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
FREQUENCIES = table("""
    hour: hourly | day: daily, nightly | week: weekly | fortnight: biweekly, fortnightly
    month: monthly | quarter: quarterly | year: yearly
""")
