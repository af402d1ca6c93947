"""The classes of words that patterns name in braces, such as `{kin}`."""

from cofio_daemon.text.date_words import MONTHS, NUMBERS, SEASONS, WEEKDAYS
from cofio_daemon.text.english import IRREGULAR_FORMS


def one_of(words: str) -> str:
    """An underscore stands for the space in a phrase."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + r")\b"


CLASSES = {
    "be": one_of("am is are"),
    "have": one_of("have has"),
    "not": one_of("do_not does_not no_longer never cannot"),
    "adverb": one_of("""
        also really actually currently now still just recently already absolutely definitely totally
        honestly personally generally usually mostly mainly typically normally always often
        regularly rarely seldom finally much strongly particularly especially truly both primarily
        only officially kind_of eventually"""),
    "adv": r"(?:{adverb} ){0,2}",
    "past": one_of(" ".join([r"\w{2,}ed been had done", *IRREGULAR_FORMS])),
    "det": one_of("a an the my our some"),
    "word": r"[\w'+#./&-]++",
    "capital": r"(?!I\b)(?-i:[A-ZÀ-ÖØ-ÞŁŠŽČ])",
    "proper": r"{capital}[\w'&.+#-]*+(?: (?:(?:of|de|van|von|da|&) )?{capital}"
    r"[\w'&.+#-]*+){0,3}",
    "name": r"(?!OK|NULL|None|True|False|NaN)(?-i:(?=[A-Z]\S*[a-z])){proper}",
    "number": r"(?:\d[\d.,]*+|" + one_of(" ".join(n for n in NUMBERS if n[0] != "a")) + ")",
    "calendar": one_of(" ".join([*MONTHS, *WEEKDAYS, *SEASONS, "christmas easter q[1-4]"])),
    "unit": one_of("days? weeks? weekends? months? quarters? years? semesters? decades?"),
    "when": r"(?:(?:last|this|next|earlier this|(?:back )?in|on|since) (?:the )?"
    r"(?:{calendar}|{unit}|\d{4}\b)(?: \d\w*+)?|(?:(?:for|since) )?(?:(?:about|over|almost|around"
    r"|nearly|the past|the last) )?(?:{number}|an?|a few|few|a couple(?: of)?|several|many)"
    r" (?:{unit}|while)(?: ago| back| now)?|for (?:years|ages)|"
    + one_of("now today yesterday recently lately currently these_days at_the_moment right_now")
    + ")",
    "routine": r"(?:every (?:other )?\w+|each (?:{unit}|morning|evening|night)|(?:once|twice"
    r"|\S+ (?:times|days|hours)) (?:a|per) {unit}|(?:on|most) (?:\w+days|weekends|mornings"
    r"|(?:\w+day) \w+s)|(?-i:daily|weekly)|regularly|for a living|for work)\b",
    "kin": one_of("""
        wife husband partner spouse girlfriend boyfriend fianc[eé]e? ex (?:step|grand)?(?:mother
        father mom mum dad son daughter parents child children kids?)s? grandma grandpa nan
        (?:brother|sister|mother|father)s?(?:-in-law)? siblings? twins baby toddler aunt uncle
        cousins? nieces? nephews? in-laws family friend youngest eldest mate buddy roommate flatmate
        neighbou?r co-?worker colleague teammate co-?founder boss manager mentor landlord doctor
        dentist therapist"""),
    "pet": one_of(r"""
        dogs? cats? pupp(?:y|ies) kittens? rabbits? bunny hamsters? parrots? birds? horses? pets?
        turtles? tortoises? snakes? geckos? guinea_pigs? chickens retrievers? labrador beagle poodle
        terrier greyhound husky corgi collie bulldog shepherd spaniel dachshund pug ferrets?
        rats? goats? hens ducks pon(?:y|ies) budgies? lizards? \w*fish pups?"""),
    "belonging": one_of(r"""
        car truck van suv \w+boat bike bicycle e-?bike motorbike motorcycle scooter boat house home
        flat apartment condo cabin garden allotment balcony backyard farm business shop company
        studio laptop phone computer desktop pc mac macbook iphone ipad tablet kindle camera lens
        tv printer monitor console ps5 xbox watch guitar piano violin keyboard drums telescope
        oven microwave dishwasher fryer cooker grill machine aquarium tank collection mortgage
        blog podcast channel subscription membership licen[cs]e degree phd masters? master's mba
        diploma background passport visa citizenship tattoo nas homelab pi desk monitors headphones
        earbuds speakers? router drone treadmill kayak tent caravan camper pool garage greenhouse
        plants yard wheelchair hearing_aids? pacemaker job pension loan newborn year[\s-]old"""),
    "condition": one_of(r"""
        allerg(?:y|ies) intolerance diabetes asthma adhd autism ocd ptsd anxiety depression dyslexia
        epilepsy migraines eczema insomnia apno?ea arthritis ibs pcos cancer disease disorder
        syndrome condition disability blood_pressure cholesterol tinnitus phobia fear_of
        parkinson'?s alzheimer'?s crohn'?s dementia injury gout lupus hypertension hay_?fever
        (?:bad|chronic)_(?:back|knees?|hip|shoulder|pain) (?:dry|oily|sensitive|curly)_(?:skin|hair)
        \w+(?:osis|emia|oidism)"""),
    "medicine": one_of(r"""
        \w{2,}(?:formin|[ai]line|etine|pram|pril|statin|azole|olol|sartan|dipine|azepam|oxine|farin)
        insulin adderall ritalin lithium ozempic antidepressants blood_thinners"""),
    "trait": one_of(r"""
        vegan vegetarian pesc[ae]tarian (?:gluten|dairy)[\s-]free \w+[\s-]intolerant diabetic
        co?eliac asthmatic autistic dyslexic colou?r[\s-]?blind deaf hard_of_hearing pregnant
        (?:left|right)[\s-]handed married divorced widowed engaged(?!_in|_with) single retired
        unemployed self[\s-]employed sober teetotal bilingual introverted gay lesbian bisexual trans
        non-?binary muslim jewish christian catholic hindu buddhist atheist american british english
        irish scottish welsh canadian australian german french dutch belgian italian spanish
        portuguese polish swedish danish norwegian finnish swiss greek turkish russian ukrainian
        indian pakistani chinese japanese korean vietnamese filipino brazilian mexican nigerian
        kenyan egyptian"""),
    "job": one_of(r"""
        engineer developer dev programmer coder architect designer analyst scientist researcher
        manager director lead founder co-?founder ceo cto cfo coo vp pm sre dba admin sysadmin
        administrator consultant contractor freelancer intern apprentice student undergrad postdoc
        candidate professor lecturer teacher tutor instructor coach trainer principal librarian
        nurse doctor physician surgeon dentist vet veterinarian midwife paramedic pharmacist
        \w*therapist \w+ologist \w+trist \w+ician chemist physicist economist counsell?or lawyer
        attorney solicitor barrister paralegal judge accountant auditor bookkeeper banker trader
        broker actuary advis[eo]r recruiter marketer strategist specialist coordinator assistant
        associate executive officer agent realtor representative rep supervisor planner writer
        copywriter author editor journalist reporter translator interpreter illustrator photographer
        videographer filmmaker animator artist actor actress producer composer chef cook baker
        barista bartender waiter waitress cashier clerk receptionist secretary pilot driver mechanic
        plumber carpenter welder builder farmer florist firefighter soldier worker hairdresser
        stylist nanny tester operator surveyor entrepreneur (?:business|product)_owner
        scrum_master \w{3,}(?:keeper|smith|wright) (?:cabinet|dress|watch|shoe)maker roofer butcher
        tailor barber cleaner carer caregiver courier dietitian sommelier technician musician"""),
    "language": one_of("""
        english spanish french german dutch flemish italian portuguese catalan basque polish czech
        slovak slovene hungarian romanian bulgarian serbian croatian greek turkish russian latvian
        ukrainian lithuanian estonian finnish swedish norwegian danish icelandic irish welsh arabic
        hebrew persian farsi kurdish urdu hindi bengali punjabi gujarati marathi tamil telugu
        kannada malayalam nepali mandarin cantonese chinese japanese korean vietnamese thai malay
        indonesian tagalog swahili yoruba igbo hausa amharic somali zulu afrikaans"""),
    "system": one_of("""
        apis? apps? application services? servers? databases? db cluster backend frontend site
        website repos? repository monorepo codebase project stack pipelines? ci builds? deploys?
        deployments? releases? prod production staging environment cache queue workers? gateway
        proxy bucket branch configs? logs backups? docs dashboard panel portal tests suite
        migrations secrets infra infrastructure vpn wiki cli sdk library package daemon jobs?
        scheduler schema deadline wi-?fi fiscal_year customer provider stand-?ups? retros? sprints?
        team company office customers clients product platform"""),
    "technology": one_of(r"""
        python java javascript typescript go golang rust ruby php kotlin swift scala elixir c node
        deno bun react vue svelte angular django flask fastapi rails spring \w*sql\w* postgres\w*
        mongo\w* redis kafka rabbitmq \w+db elasticsearch snowflake bigquery graphql grpc rest aws
        azure gcp heroku vercel netlify render cloudflare hetzner supabase firebase docker k8s
        kubernetes terraform ansible nginx jenkins git\w* jira linear notion slack teams figma linux
        ubuntu debian fedora arch mac\w?os mac windows android ios n?vim neovim emacs vs_?code zed
        cursor npm pnpm yarn uv poetry pip vite webpack jest vitest pytest ruff tailwind oauth\d?
        jwt microservices serverless monorepo \w+\.(?:js|io|net)"""),
    # What is said of these is general knowledge.
    "famous": one_of("""
        google alphabet youtube apple microsoft amazon meta facebook instagram whatsapp twitter
        tiktok linkedin netflix disney spotify tesla spacex openai anthropic nvidia intel ibm oracle
        samsung sony uber airbnb walmart nike toyota volkswagen adobe salesforce paypal nasa"""),
    "place": one_of("""
        london paris berlin madrid rome lisbon amsterdam dublin vienna prague warsaw moscow istanbul
        dubai delhi mumbai bangalore singapore tokyo seoul beijing shanghai sydney melbourne toronto
        vancouver new_york nyc la los_angeles san_francisco seattle chicago boston austin texas
        california florida europe asia africa america canada mexico brazil uk us usa england ireland
        france germany spain italy poland russia ukraine india china japan australia"""),
    "venture": one_of("""
        team business company shop store agency startup club blog bakery cafe restaurant studio
        library podcast channel department lab charity meetup group clinic practice farm"""),
    "doing": one_of("""
        eats? drinks? wears? plays? teach(?:es)? study studies collects? coach(?:es)? uses? speaks?
        practi[cs]es? sings? volunteers? commutes? grows? brews? bakes? cooks? knits? sews? paints?
        watch(?:es)? homeschools? tutors? mentors? sells? breeds? lifts? surfs? skis? climbs? hikes?
        cycles? bikes? swims? travels? smokes? vapes? drives? rides? owns? rents? earns? weighs?
        meditates? dances? jogs? freelances? repairs? restores? crochets? referees? fosters?"""),
    # What a conversation is made of, and other things that are gone by tomorrow.
    "passing": one_of("""
        ideas? suggestions? tips? advice questions? answers? responses? explanations? options?
        recommendations? examples? points? thoughts? feelings? guess understanding concerns?
        problems? issues? errors? bugs? trouble doubts? clue chance look sense impression request
        results? output input approach version list help feedback sound way fact concept thing
        things stuff something anything everything nothing lot bit message time mistake typo"""),
    "fleeting": one_of(r"""
        {passing} meetings? appointments? calls? interview date class exam test quiz party event
        wedding flight trip deadline presentation assignment homework essay paper report task plan
        goal aim headache cold cough fever flu hangover feeling minute moment second day week few
        couple bunch ton favou?r hunch theory suspicion confession query scenario situation case
        story \w+ache choice dilemma preference budget mind head brain life heart best first next
        last proposal solution virus part bit character schedule name total score reasoning"""),
    "artifact": one_of("""
        functions? methods? scripts? files? folder code program variables? values? arrays? strings?
        dict dictionary dataframe dataset tables? columns? rows? objects? loop component form page
        button field model json csv spreadsheet sheet document text sentence image picture photo
        video link struct type interface endpoint branch commit pr vector matrix graph number
        set blocks? containers? regex dockerfile makefile taxonomy"""),
    # An object that is not the conversation itself, nor a remark on it.
    "thing": r"(?!(?:{word} ){0,3}?{passing}|{remark}).+",
    "remark": one_of("""
        how what when where why that being_able to_(?:know|see|hear|think|ask|learn|get|try|be_able)
        the_(?:first|second|third|last|new|following)"""),
    "asking": r"(?:(?:what|which|who|where|why|how)\b|when (?:is|are|do|does|should|can|will)\b"
    r"|(?:can|could|would|will|should|do|does|did|is|are|am|have|has|was) (?:not )?"
    r"(?:you|I|we|it|there|that|this|they|these|those)\b|any (?:\w+ )?{passing}|please\b)",
    "standing": one_of("""
        from_now_on from_here_on(?:_out)? going_forward moving_forward in_(?:the_)?future henceforth
        at_all_times"""),
    "imperative": one_of("""
        add address alert allow annotate answer apologi[sz]e append apply ask assume avoid back be
        begin branch build bump call capitali[sz]e catch change check choose cite clean close
        comment commit confirm double_check consider consult convert copy create default define
        delete deploy describe disable display do document double-check drop edit email enable end
        ensure escape exclude explain expose favou?r finish fix flag follow force force-push format
        generate give greet guess handle hard-?code highlight ignore import include indent install
        invent keep label leave let limit link lint list log look make mark mention merge mock
        modify move name note notify offer omit open overwrite paste pick pin place prefer prefix
        present print propose provide publish pull push put quote raise read rebase recommend
        refactor refer reformat release remember remind remove rename repeat replace reply report
        respond restart return review rewrite round run sanitize save say schedule search send set
        share show sign skip sort speak specify spell split squash start state stick stop store
        suggest summari[sz]e swallow tag talk tell test touch translate treat try type update
        upgrade use validate verify wait warn wrap write"""),
}
