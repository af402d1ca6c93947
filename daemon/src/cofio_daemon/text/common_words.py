"""Ordinary English and technical words, which a capital at a sentence's start does not make names.

Words that more often name something (Apple, Mark, Rust, Slack) are left out on purpose.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from cofio_daemon.text.english import IRREGULAR_FORMS, STOP_WORDS, word_set

#: Words that open a sentence and are no part of a name that follows them.
FUNCTION_WORDS = STOP_WORDS | word_set("""
    absolutely across actually afterwards ago ah aha ahh ahhh alas almost alone along alongside
    already alright always amid anybody anyhow anyone anything anytime anyway anyways anywhere apart
    around aw aww awww behind beside besides beyond bravo btw bye cheers congrats congratulations
    cool dear definitely despite dont earlier eh eight eleven elsewhere enough etc even everybody
    everyone everything everywhere except few fifth finally first five forever four fourth further
    furthermore gently gonna goodbye gosh gotcha gotta ha hah haha hahaha heh hello hence hey heya
    hi hiya hm hmm however huh hundred im indeed inside instead ive kinda kindly last later least
    less let lol lots may maybe meanwhile moreover nah near neither never nevertheless next nine
    nobody none nonetheless nope nothing now nowadays nowhere often oh ok okay omg once one oof ooh
    oops otherwise ouch outside overall ow per perhaps phew please pls plus quite rather really
    second seven several shh sigh since six somebody someday somehow someone something sometime
    sometimes somewhere soon sorry still sure ten thank thanks therefore third thousand three
    throughout thus thx till today together tomorrow tonight toward towards twelve twenty twice two
    ugh uh um umm unless unlike until versus via vs wanna welcome well whatever whenever whereas
    wherever whichever whoa whoever without woah wont woohoo wow yay yea yeah yep yes yesterday yet
    yikes yo yum yup
""")

VERBS = word_set("""
    abort accept achieve act adapt add adjust admire admit adopt adore advise agree aim allow
    analyse analyze announce answer apologize appear apply appreciate approve argue arrange arrive
    ask assess assign assume attach attack attend authorize avoid bake beat become begin believe
    belong block book borrow bought break bring browse build bump buy cache calculate call cancel
    care carry catch cause celebrate change charge chat check choose claim clean click climb clone
    close coach collect combine come commit communicate compare compile complain complete
    concentrate configure confirm connect consider consist consult consume contact contain continue
    contribute convert cook coordinate copy cost cover crash create cut debug decide decline define
    delegate delete deliver demonstrate deny depend deploy deprecate describe design destroy
    determine develop die disable discover discuss dislike donate double-check download draw drink
    drive drop earn eat edit email embrace employ enable encourage end enforce enjoy enrol enroll
    ensure enter escalate establish evaluate evolve exclude execute exist expect expire explain
    explore export expose extend extract fail fall feed feel fetch fight fill find finish fix flush
    fly focus follow forget found freeze gather generate get give go grab graduate grow guess handle
    hang happen hate head hear help hide hire hit hold hope host hurt identify ignore imagine
    implement import improve include incorporate increase inform inherit insist inspect inspire
    install integrate intend interrupt introduce invest investigate invite invoke involve join keep
    kill know lack launch lead learn leave lend like listen live load look lose love mail maintain
    make manage marry mean measure meet mention mentor merge migrate miss monitor move mute need
    negotiate notice notify observe obtain occur offer omit open operate organise organize override
    oversee owe own paint participate pass pay perform persist phone pick ping plan play postpone
    pour practise predict prefer prepare preserve prevent prioritize proceed produce promise promote
    propose protect provide prune publish pull pursue push put quit quote raise reach read reboot
    rebuild receive recommend recycle redeploy redirect reduce refer refine reflect refuse reinstall
    reject release relocate rely remain remember remind remove rename render rent repeat replace
    reply report represent reproduce request require rerun reschedule resign resolve respond restart
    restore retain retire retry return revert review revise revoke rewrite ride rinse rotate run
    save say schedule scroll see seek seem select sell send serve set share ship show shuffle sign
    sing sit skip sleep sound speak specialize specify spend squash stand start stay steal stop
    store study submit subscribe succeed suggest supervise supply support suspend swim switch sync
    take talk teach tell tend test text think throttle throw toggle toss train translate travel
    treat truncate trust try turn tweak twist understand uninstall unlock update upgrade upload use
    utilize validate vary verify visit volunteer vote wait wake walk want warn watch wear win wish
    wonder work worry write
""")

_OTHERS = word_set("""
    abstract academic accent access accessory accident account accountant accuracy acid acne
    acoustic acrylic action active activity actor actual adapter additional address admin adult
    advance adventure advice aerobic affair afternoon age agenda agent aid air aircraft airline
    airport aisle alarm album alcohol alert algorithm alias allergy alley almond alternative
    ambition amount analysis analyst analytics ancient anger angle animal ankle anniversary annual
    antibiotic antique anxiety apartment app appetite appetizer appliance approach approval
    architect architecture archive area argument arm array arrow art arthritis article artifact
    artist aspect aspirin assembly asset assistant asthma astronomy async athlete atmosphere attempt
    attendee attic attitude attorney attribute audience audio audit aunt auth author auto autoscale
    autumn average avocado award aware awe awesome awful baby back backend backfill background
    backlog backoff backpack backup bacon bacteria bad badge bag bagel bakery balance balcony ball
    ballet balloon bamboo banana band bandwidth bank banner bar barbecue barrier base baseball
    baseline basement basic basil basket basketball bass bat batch bath bathroom battery battle
    beach bead bean bear beauty bed bedroom bee beef beer beginner behavior behaviour belief bell
    belt bench benchmark benefit berry best bet better bias bicycle big bike billing bin binary
    biography biology bird birth birthday biscuit bit bitter black blade blank blanket blend blender
    blind blockchain blocker blog blood blue board boat body boil bold bone bonus boolean boost boot
    booth border boss bot bottle bottom bouldering boundary bowl box boy boyfriend bracelet bracket
    brain brainstorm brake branch brand brass brave breach bread breakfast breath breathe breed brew
    brick bridge brief bright broad broccoli broker brother brown brownie browser brunch brush
    bubble bucket buddy budget buffer bug builder bulb bulk bullet bummer bundle bundler burger burn
    burnout bus business busy butter butterfly button buyer byte cabbage cabin cabinet cable cafe
    cafeteria caffeine cake calcium calendar calf callback calm calorie camera camp campaign campus
    canal canary cancer candidate candle candy canvas cap capacity capital captain caption car carb
    carbon card cardio career cargo carpet carrier carrot cart cartoon case cash cast castle casual
    cat catalog category cattle cave ceiling cell center centre ceramic cereal ceremony cert certain
    certificate chain chair challenge chamber champion chance changelog channel chaos chapter
    character charger charity chart cheap checklist checkout checkpoint checksum cheese chef
    chemistry chess chest chicken chief child childhood chili chip chocolate choice choir chord
    chore chronic chunk church churn cilantro cinema cinnamon circle circuit citizen citrus city
    civil clarity class classic classroom clause cleanup clear clever client climate clinic clip
    clock closet closure cloth clothes cloud club cluster coast coat cocktail coconut code codebase
    coffee coin cold collar colleague college colony color colour column comedy comfort comic
    command comment committee common community commute compact company compiler complex component
    compost compromise compute computer concept concern concert concrete concurrency condo config
    conflict console constant constraint constructor consultant consumer container content context
    contract contrast control controversy cookbook cookie coordinator copper cord core coriander
    corn corner corporate correct costume cottage cotton couch cough council count counter country
    couple coupon courage course coursework court cousin coverage cow coworker crab craft crazy
    cream creative credential credit crew crime crisis criteria critical critique cron crop cross
    crowd crystal cucumber cuisine culture cup curious currency current curriculum curry cursor
    curtain curve cushion custom customer cute cutover cycle dad daemon daily dairy damage dance
    danger dark dashboard data database dataset date daughter day dead deadline deadlock deal dear
    death debate debt decade decaf decent decimal deck decor dedup deep deer default defect degree
    delay delicious demand demo democracy denim dense dental dentist dependency deposit deprecated
    depth descriptor desert designer desk desktop dessert detail dev developer device diabetes
    diagram dialog dialogue diary dictionary diesel diet diff different difficult digest digital
    dining dinner diploma direct director directory dirt dirty disaster discipline disco discount
    disease dish disk display distinct district dive diverse divorce dizzy doc dock doctor document
    dog doll dollar domain donut door dose double doubt dough downside downstream downtime downtown
    draft drain drama drawer dream dress drift drill driver drone drought drug drum dry duck due
    dump dumpling duplicate dust duty dynamic eager ear early earring earth east easy ebook eco
    economic economy edge edition editor effect effort egg elbow elder electric elegant element
    elephant elevator embed emergency emoji emotional empathy employee employer empty endpoint
    energy engage engine engineer enterprise entity entry enum envelope enzyme epic episode equal
    equipment era ergonomic error escape espresso essay essential estate estimate ethics euro
    evening event evidence exact exam example excellent excess exchange executor exercise exhibit
    exit expense expensive experiment expert exporter express external extra extreme eye fabric face
    facility fact factor factory faculty failover failure fair faith fake fallback false family
    famous fan fantastic fantasy far fare farm farmer fashion fast fat father fatigue faucet fault
    favorite favourite fear feather feature federal fee feedback female fence ferry festival fever
    fiber fibre fiction field figure file filename filesystem film filter final finance financial
    fine finger fire firewall firm firmware fish fit fixture flag flaky flash flashcard flat flavor
    flea fleet flexible flight float flood floor flour flow flower flu fluid flute foam fog fold
    folder folk font food foot football footer footwear force forecast foreign forest fork form
    formal format formula forum forward frame framework fraud free freedom freelance freight
    frequent fresh fridge friend friendly frog front frontend frost fruit fry fuel full fun fund
    funny furniture future gadget gain gallery game gap garage garbage garden garlic gas gasoline
    gate gateway gear gender general genre gentle geography germ gift ginger girl girlfriend glad
    glass global glove glue gluten goal goat gold golden golf good gorgeous government grade grain
    grammar grand grandfather grandma grandmother grandpa grape graph graphic grass gratitude gravel
    gray great green greeting grey grid grief grill grocery ground group growth guard guest guide
    guideline guilt guitar gut guy gym habit habitat hair half hall ham hammer hand handbook handle
    handler handmade handoff handover happy hard hardware harm harvest hash hat headache headcount
    header headline headphone headset heal health healthcare healthy heap heart heartbeat heat
    heater heavy heel height hell helmet helper herb heritage hero hiccup high highlight highway
    hike hill hint hip hire historian historic history hobby hockey hole holiday home homemade
    homework honest honesty honey hook horizontal hormone horror horse hospital hostel hostname hot
    hotel hotfix hour house household housing huge human humid humor hunger hungry hunt husband
    hybrid hygiene ice icon idea ideal identity idle ill image immune impact important inbox
    incident income indent index indie individual indoor industrial industry inference influence
    info infra infrastructure ingredient ingress initial injury ink inline inner innovative input
    insect insecure insert insight insomnia instant instructor instrument insulin integer intense
    intent interest interface interior intermediate intern internal internet interval interview
    intranet intro invalid inventory invoice iron irrelevant island issue italic item itinerary
    jacket jam jar jazz jean jet jewelry jitter job jog joint joke journal journey joy judge juice
    jump junior jury justice kale karaoke karate kayak kernel kettle key keyboard keynote keypair
    keyword kick kickoff kid kimchi kind kindergarten kit kitchen kitten knee knife knit knowledge
    lab label labor lactose ladder lady lake lamb lamp land landlord landscape lane language laptop
    large lasagna laser late latency latest laugh laundry lavender law lawn lawyer layer layout lazy
    leader leaf leak lean lease leather lecture ledger left leg legacy legal legend legume leisure
    lemon length lens lentil lesson letter lettuce level library licence license lie life lifecycle
    lifestyle lifetime lift light lightweight lime limit line linear linen link lint linter lip
    liquid list literature little liver loan lobby lobster local locale lock locker lockfile log
    logger logic login logistics logo logout lonely long loop loose loss lot loud lounge low loyal
    loyalty luck lucky luggage lunch lung luxury lyric machine macro mad magazine magic magnet
    magnetic mailbox main mainline major makefile makeup male mall malware mama man manager mango
    manifest manner manual manuscript map marathon marble margin marine marker market marriage
    martial mask mass massage master mat match matcha mate material math matrix matter mattress
    mature max maximum mayor meal meat meatball mechanic media median medical medicine medium meetup
    melody member memo memoir memory mental mentee menu merchant mess message metadata metal method
    metric microphone microservice microwave middle middleware midnight migraine mild mile milestone
    military milk mill mind mindset mineral mini minimal minimum minor mint minute miracle mirror
    miscellaneous mistake mix mixer mobile mock mode model moderate modern modest module mold mom
    money monkey monorepo month mood moon moral morning mortgage mosquito mother motor motorcycle
    motto mount mountain mouse mouth movie mud mug multiple mum mural muscle museum mushroom music
    musical musician mustard mutex mutual mystery myth nail name namespace nanny nap narrative
    narrow nation national native natural nature nausea neck necklace needle negative neighbor
    neighbour nephew nervous nest net network neutral new news newsletter nice niece night node
    noise nonprofit noodle noon norm normal north nose note notebook novel novice nuclear null
    number numeric nurse nursery nut nutrient oat oatmeal object objective ocean odd odor office
    official offline offset offsite oil oily old olive omelet onboard oncall onion online onsite
    opera operator opinion optimal optimize option optional oral orange orchestra orchid order
    ordinary organ organic organizer origin original outage outcome outdoor outfit outlet outline
    output oven overall overflow overhead overnight overtime overview owner oxygen oyster pace pack
    package packet pad paddle page pager pain pair palette palm pan pancake pandemic panel panic
    pant pantry paper paperwork parade paragraph parallel parameter parcel parent park parse parser
    parsley part partial participant partner party passenger passphrase passport password past pasta
    paste pastry patch path patient patio pattern pause payday payload payout payroll pea peace
    peach peak peanut pear pedal peer pen penalty pencil penicillin people pepper peppermint percent
    perfect performer perfume period permit person persona personal personnel perspective pest pet
    petrol pharmacy phase philosopher philosophy photo photography phrase physical physician physics
    piano pic pickle pickup picnic picture pie piece pig pile pill pillow pilot pin pineapple pink
    pipe pipeline pitch pixel pizza place placeholder plain plane planet plant plaster plastic plate
    platform playbook player playground playlist pleasant plenty plot plugin plumber plus pocket pod
    podcast poem poet poetry point pointer poison police policy polite political politics poll
    pollen polyester pond pool poor pop popcorn popular popup porch pork porridge port portal
    portfolio portrait pose positive post poster postmortem posture pot potato potential pottery
    pour poverty powder power practical practice praise prayer precious precise prefix pregnant
    premium prep prerequisite preschool present preset president press pressure pretty preview prey
    price pride priest primary prime principal principle print printer prior prison privacy private
    prize pro probe probiotic problem procedure process prod producer product professional professor
    profile profit program programmer progress project prominent prompt pronoun proof proper
    property proposal prose prospect protein protocol prototype proud proxy psychology public
    publisher pulse pump pumpkin punch punk pup puppet puppy purchase pure purple purpose purse
    puzzle quantum quarter query question queue quiche quick quiet quilt quinoa quiz quorum quota
    rabbit race rack radar radical radio raft rail railway rain rainbow rainfall ramen ramp random
    range rank rapid rare rash rat rate ratio rationale raw razor reader readout ready real
    realistic rear reason rebase rebate recall recap receipt receiver recent recipe recital record
    recorder recovery recruit recruiter rectangle red redundant refactor referral reform refresh
    refrigerator refund regex region regional register registry regular rehearsal reindex relax
    relevant relief religion remedy reminder remote renewal rep repair replica repo repository
    rescue research reserve reset resident resort resource respect response rest restaurant result
    resume retail retreat retrieval retro reunion reuse revenue reverse reviewer reward rhyme rhythm
    rib ribbon rice rich ridge right rigid ring ripe rise risk ritual rival river road roadmap roast
    robot robust rock rod role roll rollback rollout romance roof room roommate root rope rotten
    rough round route router routine row royal rubber rude rug rugby rugged ruin rule rumor runbook
    runner runtime rural rush sack sad safe safety sail salad salary sale salmon salon salsa salt
    sample sand sandal sandbox sandwich satellite sauce sauna sausage scalar scale scan scanner
    scarf scatter scenario scene scent scheduler schema scheme scholar school science scientist
    scooter scope score scrap scratch screen screenshot screw script scrub scrum sculpt sculpture
    sea seafood seal search season seasonal seat secondary secret secretary sector secure seed
    segment self seller semantic semester seminar senior sense sensitive sensor sentence separate
    serial series serum server service sesame setback settle setup severe sew shade shadow shake
    shallow shame shampoo shape shard sharding sharp shed sheep sheet shelf shell shellfish shelter
    shield shift shine shirt shock shoe shop short shortcut shortlist shot shoulder shower shrimp
    shut shutdown shuttle sibling sick side sidebar sidecar sidewalk sight signal signature signoff
    signup silent silk silly silver similar simple singer single sink sip sister site size skate
    skeleton sketch ski skill skillet skin skincare skirt sky slang slice slide slim slip slogan
    slope slot slow small smart smell smile smoke smooth smoothie snack snake snapshot sneaker snow
    soak soap sober soccer social society sock socket soda sodium sofa soft software soil solar
    soldier solid solo solve son song sore sort soul soup sour source south souvenir soy spa space
    spam spare spatial speaker spec special specialist specialty specific spectrum speech speed
    spell sphere spice spicy spider spike spin spinach spine spirit split sponsor spoon sport spot
    spouse spray spread spreadsheet spring sprint spy squad square squat stable stack stadium staff
    stage stain stair stakeholder stakes stale stall stamp standard standup stanza star startup
    stash state static statistic stats statue status stderr stdout steady steak steam steel stem
    step stew stick sticker stiff stir stitch stock stomach stone stool storage storm story stove
    straight strange strategy straw strawberry stream street strength stress stretch strict strike
    string strip stroke strong structure stub stuck student studio stuff stupid style subject subnet
    subset substitute subtask subtitle subtle suburb subway success sudden suede suffix sugar suit
    suitcase suite summarize summary summer sun sunlight sunrise sunscreen sunset sunshine super
    superb supermarket supervisor supper supplier surf surface surgeon surgery surplus surprise
    survey sushi suspect swap sweat sweater sweet swing switchover syllabus symbol symlink symmetry
    symphony symptom syntax synthetic syrup system tab table tablet taco tactic tag tail tale talent
    tall tank tap tape target tariff task taste tattoo tax taxi tea teacher team teammate teamwork
    teapot tear teardown tech technical technique technology teen teenager telemetry telephone
    television temp temperature template tempo temporary tenant tender tennis tent tenure term
    terminal terrace terrain terrible tester textbook textile texture thank theater theatre theft
    theme theory therapist therapy thermal thermostat thesis thick thin thing thirsty thorough
    thread threat threshold thrift throat throughput thumb thumbnail thunder ticket tide tidy tie
    tier tight tile timber time timeline timeout timer timestamp timetable timezone tin tiny tip
    tire tissue title toast toddler todo toe tofu toilet token toll tomato ton tone tongue tool
    toolchain toolkit tooltip tooth toothpaste top topic topping tornado tortilla total touch tough
    tour tourist tournament towel tower town toxic toy trace traceback track tracker tractor trade
    traffic trail trailer trainer trait tram transcript transfer transform transit transport trap
    trash trauma tray treadmill treasure tree trek trend triage trial triangle trick trigger trim
    trip trivia trophy tropical trouble trouser truck true truly trunk truth tub tube tuna tune
    tunnel turtle tutor tutorial twilight twin type typical typo ugly ultimate umbrella uncertainty
    uncle underwear uniform union unique unit universe unknown unrelated unsafe unstable unsure
    unused upcoming uphill upper upset upside upstairs upstream uptime urban urgent usage user
    username usual utensil vaccine vacuum vague valid valley value valve vanilla variety vase vast
    vector vegan vegetable vegetarian veggie vehicle velocity vendor venue verb verbose verdict
    verse vertical vessel vet veteran viable vibe vice victim victory video view viewer village
    vinegar vintage vinyl violin viral virtual virus visitor visual vital vitamin vivid vocabulary
    vocal voice volcano volleyball voltage volume voucher voyage waffle wage wagon waist waiter
    waitlist walkthrough wall wallet walnut war wardrobe warehouse warm warmup warn warranty wash
    waste watchlist water watercolor waterfall wave wax way weak wealth weapon weather web webhook
    webinar website wedding weed week weekday weekend weight weird wellbeing west wet wetland whale
    wheat wheel whiskey white whiteboard whitespace whole wide widget widow width wife wifi wiki
    wild wildlife wind window wine wing winner winter wipe wire wireless wisdom wise wishlist woman
    wood wooden wool word workaround worker workflow workload workout workplace worksheet workshop
    workspace workstation worktree world worm worse worst worth wound wrap wrapper wrist writer
    writeup wrong yard yarn year yeast yellow yield yoga yogurt young youth zero zip zone zoo
""")

_ALL = FUNCTION_WORDS | VERBS | _OTHERS | frozenset(IRREGULAR_FORMS)
_VERB_ENDINGS = ("s", "es", "ed", "ing")
_ENDINGS = (*_VERB_ENDINGS, "ly", "ers", "est")
_COMMON_SUFFIX = re.compile(
    r".{3,}(?:[ts]ions?|ments?|ness|ities|ity|isms?|ists|ships?|ful|less|ous|[ai]ble|ical|ive"
    r"|[ae]nces?|ency|ology|graphy|therapy|ize|[glt]ist"
    r"|(?:al|ous|ful|ent|ed|ab|ib|ing|[tv]e)ly|...ing|..ed)"
)


def is_common(word: str) -> bool:
    """Whether a word in lower case is ordinary, in any of its forms."""
    if word in _ALL:
        return True
    if "-" in word or "'" in word:
        first, *_, last = re.split("[-']", word)
        return (
            first in ("co", "non", "pre", "re")
            or (len(first) > 1 and is_common(first))
            or (len(last) > 3 and is_common(last))
        )
    return not _ALL.isdisjoint(_bases(word, _ENDINGS)) or _COMMON_SUFFIX.fullmatch(word) is not None


@lru_cache(maxsize=1 << 12)
def is_verb(word: str) -> bool:
    return word in IRREGULAR_FORMS or not VERBS.isdisjoint(_bases(word, _VERB_ENDINGS))


def _bases(word: str, endings: tuple[str, ...]) -> Iterator[str]:
    """What the word may be a form of. Most guesses are no words, which does no harm."""
    yield word
    for ending in endings:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            if len(stem) > 2:
                yield stem
            if ending in ("ed", "ing", "ers", "est"):
                yield f"{stem}e"
            if stem[-1] == "i":
                yield f"{stem[:-1]}y"
            elif stem[-1] == stem[-2] and ending != "s":
                yield stem[:-1]
