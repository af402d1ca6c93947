"""What is known of relations and values: which take one value, and which rule each other out."""

from cofio_daemon.claims.tokens import key_of, keys_of
from cofio_daemon.claims.wordings import table

#: For each word, the sets that it is in, and which of each set's choices it stands for.
Choices = dict[str, frozenset[tuple[str, int]]]


def _relations(entries: str) -> frozenset[tuple[str, str]]:
    split = (entry.strip().partition(" ") for entry in entries.split(","))
    return frozenset((key_of(verb), preposition) for verb, _, preposition in split)


def _keyed(entries: str) -> dict[str, frozenset[str]]:
    return {key_of(name): keys_of(" ".join(items)) for name, items in table(entries).items()}


def _choices(entries: str) -> Choices:
    places: dict[str, set[tuple[str, int]]] = {}
    for name, choices in table(entries).items():
        for number, synonyms in enumerate(choices):
            for key in keys_of(synonyms):
                places.setdefault(key, set()).add((name, number))
    return {key: frozenset(found) for key, found in places.items()}


def _clashes(entries: str) -> dict[str, list[tuple[frozenset[str], str, frozenset[str]]]]:
    """By the first side's verb: its words, then the other side's verb and words."""
    found: dict[str, list[tuple[frozenset[str], str, frozenset[str]]]] = {}
    for side, others in table(entries).items():
        verb, _, words = side.partition(" ")
        for other_verb, _, other_words in (other.partition(" ") for other in others):
            clash = keys_of(words), key_of(other_verb), keys_of(other_words)
            found.setdefault(verb, []).append(clash)
    return found


ONE_VALUE = _relations("""live in, work at, report to, married to, engaged to, born in, born on,
    licensed under, headquartered in, default to, listen on""")
MOSTLY_ONE_VALUE = _relations("""is named, is in, is at, is on, is under, is from, hosted on,
    hosted in, hosted at, hosted by, written in, built with, stored in, stored at, stored on,
    deployed to, deployed on, deployed in, run in, study at, major in, attend, drive, date,
    bank with, live on, sent by, triggered by,
    live at, work in, point to, reply in, answer in, write in, commute by, belong to, assigned to,
    insured with, parked in, parked on, sit in, sit on, indent with, format with, run with, stay at,
    managed with, target, pay by, pay with, ship with, go by, meet in""")
MANY_VALUES = keys_of("""like support speak know accept expose offer play visit collect understand
    include provide return handle recommend mention remember see watch read buy try love owe cover
    block list say learn add fix eat depend""")
# Verbs of which a thing has one subject: "Priya leads the data team".
ONE_SUBJECT = keys_of("lead own manage maintain head chair run")
PINS_VERSION = keys_of("is use require run listen target pinned built depend default written need")
TAKES_BARE_NUMBER = keys_of("is cost weigh earn default equal pay charge listen set limit wear")
SCHEDULES = keys_of("""is born start begin end finish open close leave depart arrive land expire
    renew wake sleep ship launch""")
CHOOSES = keys_of("is prefer want use work keep")
CHANGES = keys_of("""move switch change migrate upgrade downgrade raise increase lower reduce
    decrease bump postpone reschedule push extend shorten update rename set drop rise grow shrink
    cut delay shift transfer revert""")
# The verbs that a verb of ending or of change speaks about.
ENDS = _keyed("""
    left: work live study attend joined | sold: have own drive ride use
    removed: have own use support depend require include take attend run subscribe pay
    stopped: work drink eat take use play smoke study attend do have joined
""")
STANDS_FOR = {
    "join": _relations("work at"),
    "move": _relations("""live in, live at, live on, is in, is at, is on, hosted on, hosted in,
        stored in, deployed to, deployed on, run in, run on, run at, start at, start on, meet at,
        meet on, meet in, headquartered in"""),
}
ATTRIBUTE_RELATIONS = {
    key_of(noun): (key_of(verb), preposition)
    for relation, nouns in table("""
        work at: employer | report to: manager | married to: spouse wife husband | weigh: weight
        cost: price | is: age | drive: car | listen on: port | earn: salary income
    """).items()
    for verb, _, preposition in [relation.partition(" ")]
    for noun in nouns[0].split()
}

# Nouns of which an owner has one. The value of a setting may be any word, that of a role is a name.
# A plain word after one of the first sort only describes it: "the budget is tight".
FIGURE_SETTINGS = keys_of("""email phone address port url path endpoint limit timeout budget salary
    rent birthday deadline ttl threshold rate count score age weight""")
SETTINGS = FIGURE_SETTINGS | keys_of("""favorite preferred default name nickname surname username
    title job role occupation profession position timezone color level branch mode status version
    size type format region zone host hostname domain directory locale currency license pronouns
    password handle priority plan tier encoding codename""")
ROLES = keys_of("""manager ceo cto cfo coo lead head owner maintainer director president chair
    captain dr gp dentist therapist accountant lawyer landlord landlady spouse wife husband partner
    girlfriend boyfriend fiance fiancee mother father employer company school university bank car
    laptop editor ide shell browser os system database backend frontend framework runner
    provider engine image venue location city hometown country capital team
    gym assignee broker linter formatter stack carrier insurer""")
PLURAL_ROLES = keys_of("""friend colleague coworker teammate neighbor neighbour cousin sister
    brother sibling son daughter child aunt uncle niece nephew client customer student hobby goal
    interest skill allergy pet dog cat project task dependency member option example idea""")
IDENTIFIERS = keys_of("""number no id run note fact memory item entry record row line ticket issue
    bug pr mr task job case order invoice sprint iteration phase step stage round chapter page
    section episode season lesson experiment trial test build batch shard worker writer client
    customer user thread session message event topic key option rule question document file project
    gpu slot part sample example commit request error code feature""")
PLACE_LABELS = keys_of("room floor gate desk seat building platform terminal grade level unit")

OPPOSITES = _choices("""
    switch: enabled on active activated true yes, disabled off inactive deactivated false
    open: open reopened unresolved, closed resolved fixed | health: up online, down offline
    access: public, private | need: required mandatory compulsory, optional | lock: locked, unlocked
    leave: allowed permitted, forbidden banned prohibited | result: passing, failing
    progress: pending ongoing, finished done complete, cancelled | review: approved, rejected
    marriage: married, divorced widowed, engaged | partner: single, married engaged
    diet: vegetarian vegan, pescatarian, omnivore carnivore | hand: left, right | life: alive, dead
    rhythm: earlybird, nightowl | temper: introvert introverted, extrovert extroverted
    hours: fulltime, parttime | place: remote, onsite, hybrid | shade: dark, light
    length: brief short concise terse succinct, long detailed verbose thorough lengthy
    tone: formal, casual informal | degrees: celsius, fahrenheit | units: metric, imperial
    indent: tabs, spaces | quotes: single, double | seat: window, aisle | size: small, large big
    rank: junior, senior, principal | skill: beginner novice, intermediate, advanced expert
    timing: synchronous sync, asynchronous async | speed: fast quick, slow | height: high, low
    case: camelcase, snake_case, pascalcase | state: stateful, stateless
    spelling: british, american | trigger: manual manually, automatic automatically
""")
# Alternatives, of which two may yet hold at once.
RIVALS = _choices("""
    color: red, blue, green, yellow, black, white, grey gray, silver, orange, purple, pink, brown
    daytime: morning, afternoon, evening, night | drink: tea, coffee | heat: hot warm, cold iced
    price: free, paid | cost: cheap, expensive | ease: easy simple, hard difficult | pet: cats, dogs
    diet: vegan, vegetarian, keto, paleo | work: employed, retired, student | age: early, late
    contact: email, phone calls, texts sms, slack, chat | layout: bullet, prose paragraphs
    transport: train, plane flying, bus, car driving, bike cycling, walking
    trade: teacher, nurse, dr physician, lawyer, engineer developer programmer, designer, analyst,
        manager, accountant, chef, scientist researcher, student, consultant, architect, pilot,
        pharmacist, journalist, director, professor, electrician, dentist, freelancer, plumber,
        mechanic, carpenter, firefighter, paramedic, librarian, barista, waiter waitress, cashier
    tongue: english, spanish, french, german, italian, portuguese, dutch, japanese, chinese
    effect: improves helps speeds, hurts worsens slows | trend: increases raises, reduces lowers
    outcome: passes succeeds works, fails breaks | permit: allows accepts, blocks rejects denies
    tenure: rents, owns
""")
TRADES = {key for key, sets in RIVALS.items() if "trade" in dict(sets)} - {"student"}
TOOLS = _choices("""
    editor: vim, neovim, emacs, vscode, helix, zed, sublime, intellij, pycharm, cursor
    packages: npm, yarn, pnpm | python: pip, poetry, uv, conda | shell: bash, zsh, fish
    database: postgres, mysql, mariadb, sqlite, mongo, oracle, dynamodb | phone: iphone, android
    cloud: aws, gcp, azure, heroku, vercel, netlify | system: linux ubuntu, macos mac, windows
    views: react, vue, angular, svelte | browser: chrome, firefox, safari | forge: github, gitlab
    tests: jest, mocha, vitest, pytest, unittest | bundler: webpack, vite, rollup, esbuild
    handset: iphone, pixel, galaxy
    code: python, rust, go, java, kotlin, ruby, typescript, javascript, swift, php, elixir
""")
# Statements in other words that seldom both hold. Each side is a verb and any of some words.
CLASHES = _clashes("""
    is vegetarian vegan: eat meat beef pork chicken steak bacon fish, like meat steak bacon
    is vegan: eat cheese eggs dairy, drink milk | is pescatarian: eat meat beef pork chicken
    is unemployed retired: work at, join | is single: married to, date, have wife husband
    is teetotal sober: drink alcohol beer wine | is divorced widowed: married to
    not-have children: have son daughter baby child | not-have pets: have dog cat pet
    not-have siblings: have brother sister | not-drink alcohol: drink beer wine
    not-have car: drive | not-eat meat: eat beef pork chicken steak bacon | is nonsmoker: smoke
""")
# A town may lie in a country, so "lives in Lyon" need not replace "lives in France".
COUNTRIES = keys_of("""usa us uk ireland france germany spain portugal italy netherlands belgium
    switzerland austria poland czechia hungary romania bulgaria greece turkey sweden norway denmark
    finland iceland estonia latvia lithuania ukraine russia croatia serbia slovenia slovakia canada
    mexico brazil argentina chile peru colombia india pakistan bangladesh china japan korea taiwan
    vietnam thailand indonesia malaysia philippines australia zealand egypt morocco nigeria kenya
    ghana israel iran uae""")
# Each of these may hold, or lie in, a place of any other size.
AREAS = keys_of("""europe asia africa scandinavia britain england scotland wales california texas
    florida washington oregon colorado illinois massachusetts ohio georgia michigan arizona virginia
    carolina pennsylvania ontario quebec alberta bavaria catalonia tuscany queensland kerala
    karnataka north south east west central downtown area district county brooklyn manhattan queens
    bronx harlem soho camden hackney shoreditch kreuzberg mitte shibuya street road avenue
    hospital""")
REGIONS = COUNTRIES | AREAS
