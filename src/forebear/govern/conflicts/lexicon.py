"""The English that the grammar knows. Every word is held as its root, which its synonyms share."""

import re
from functools import lru_cache

from forebear.search.words import stem, terms

# The first of a group stands for the others.
_SYNONYMS = """
be is are am was were been being; have has had having; do does did; go goes went; take took taken; pay paid; make made
run ran; write wrote written; keep kept; send sent; eat ate eaten; drink drank; drive drove driven; fly flew
speak spoke; teach taught; feed fed; buy bought purchase; sell sold; meet met; hold held; build built; lead led head
leave; depart leave departure; arrive arrival land; start begin began begun commence kickoff; end finish
expire expiry expiration; need require mandatory compulsory necessary obligatory requirement
like love enjoy adore fond; live reside; prefer favourite favorite preference want; cost price fee charge; earn salary
weigh weight; deadline due; manager boss; manager manage supervisor supervise; own owner ownership; employer employ
maximum max limit cap ceiling quota exceed; minimum min; database db; repository repo; production prod
development dev; configuration config; application app; documentation docs doc; authentication auth; environment env
directory folder dir; postgres postgresql; kubernetes k8s; javascript js; typescript ts; mother mum mom; father dad
child children kid; person people; employee staff; customer client; doctor gp physician; car vehicle; flat apartment
phone mobile telephone cellphone; holiday vacation; colour color; grey gray; allergy allergic; medicine medication
dose dosage; shop store; retry retries; keep retain retention; delete remove erase; indent indentation
approve approval; deploy deployment; pay payment; marry married; reply response respond answer; renew renewal
deliver delivery; collect collection pickup; bike bicycle; subscribe subscription; resign resignation
expand expansion; engage engagement; member membership; fly flight; choose chose chosen; lose lost
certify certification certificate; guest visitor; freeze frozen; headquarters hq headquartered; license licence
organise organize; rotate rotation; install installation; hold capacity
"""
_LABEL = re.compile(r"\b([A-Z][a-z]{1,20}) (\d\d?)\b")  # "Phase 2" is also written "Phase-2"
_ROOTS: dict[str, str] = {}
for _first, *_others in map(str.split, filter(None, _SYNONYMS.replace("\n", ";").split(";"))):
    _ROOTS.update(dict.fromkeys(map(stem, _others), _ROOTS.get(stem(_first), stem(_first))))


@lru_cache(maxsize=100_000)
def root(word: str) -> str:
    found = stem(word) if word.isalpha() else word
    return _ROOTS.get(found, found)


def topics(text: str) -> tuple[str, ...]:
    """What a text is about, for finding others like it. A value also counts as its kind."""
    found = [_ROOTS.get(term, term) for term in terms(text)]
    found += ["-".join(label).lower() for label in _LABEL.findall(text)]
    found += [_KIND_OF_STEM[term] for term in found if term in _KIND_OF_STEM]
    return tuple(term for term in dict.fromkeys(found) if term not in _NO_TOPIC)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def roots(text: str) -> frozenset[str]:
    return frozenset(map(root, text.split()))


AUXILIARIES = words("is are am was were be been being has have had do does did will shall must should can may ought")
PAST = words(
    "was were had did went took made ran wrote ate drank drove flew spoke taught met led bought began paid chose"
    " chosen lost sold left won kept withdrew withdrawn gave got done held built sang"
)
ARTICLES = words("the a an this that these those its their his her our my your all any some both each every")
PRONOUNS = words("he she they it we i you them him us me everyone everybody anyone")
PREPOSITIONS = words(
    "in on at to for with by from of into onto via through per as about across within inside during since near"
    " between around against over under behind toward towards than outside"
)
CONDITIONS = words("if when whenever while unless except without where until once whether provided")
NEGATIONS = words("not never no non nobody none neither nor nothing")
HEDGES = words("might could would maybe perhaps probably possibly sometimes occasionally whether rarely seldom")
INTENTIONS = roots("plan hope consider think propose suggest wish intend try")
ADDITIONS = words("also too another additionally additional")
SOLE = words("only sole solely exclusive exclusively")
WHOLE = words("all every entire whole everything")
FILLERS = words(
    "initially now currently still just really very already yet herself himself themselves anymore longer ever please"
    " always usually normally typically generally actually definitely strictly completely fully entirely directly"
    " exactly most mostly there here then again only today nowadays instead well straight total up out down so quite"
    " recently old ok okay fine which who what ago sharp away altogether everywhere anywhere"
)
# They link a subject to its value, and say little of their own.
LIGHT = roots(
    "be have do use get go run set make take happen occur stay remain sit base locate situate host schedule configure"
    " default pin come put keep store hold last listen serve call name allow permit accept acceptable change switch"
    " move become upgrade bump raise increase reduce lower decrease update migrate relocate reschedule book place"
    " ensure"
)
CHANGES = roots(
    "change switch move become upgrade bump raise increase reduce lower decrease update migrate relocate reschedule"
    " rename postpone extend replace decide agree vote opt promote choose set quit stop drop"
)
# Seldom nouns, so that they mark where the subject ends.
VERBS = LIGHT - roots("default name host store schedule book place update change call switch upgrade") | roots(
    "live work like prefer need cost earn weigh own lead start end open close expire depart arrive eat drink drive"
    " fly speak teach buy sell meet pay send write play know want include contain support offer provide allow belong"
    " depend attend study wear smoke wake sleep walk commute rent renew return receive give handle maintain cover"
    " employ ship deliver collect retry avoid hate dislike lack stop quit seat fit measure swim ride cook grow feed"
    " visit join say expect follow rely apply connect point target bring carry enforce manage approve rotate exceed"
    " travel mean fail timeout"
)
COMMANDS = VERBS | roots(
    "copy read check ask add call pass test verify confirm treat wrap commit push pull install store log name leave"
    " wait update squash rebase merge format lock reject skip create build deploy validate save mark split review"
    " quote indent mock cache release sign book schedule email reply water delete enable disable print throw catch"
    " import export edit share mention tag document bill invoice turn wash park lint encrypt restart answer address"
    " show"
)
# One person has the role, so the name is its value.
ROLES = roots("own lead manager chair responsible charge maintain captain coach run organise")
# They happen to a thing once, so their past tense tells no story.
ONCE = roots("born found build graduate marry sign die establish join hire buy launch adopt incorporate")
# Each denies the root that it maps to. An empty one denies the rest of its clause.
DENIALS = {
    root(word): root(denied)
    for denied, group in {
        "": "avoid forbid forbidden prohibit ban disallow lack quit stop skip omit refuse",
        "like": "dislike hate detest loathe dread",
        "need": "optional unnecessary",
        "enable": "disable",
        "include": "exclude",
        "accept": "reject",
        "support": "unsupported",
        "available": "unavailable",
    }.items()
    for word in group.split()
}

# A thing has one value of each kind. Values that a slash joins are the same.
_KINDS = {
    "weekday": "monday/mon tuesday/tue wednesday thursday/thu friday/fri saturday sunday",
    "month": "january february march april june july august september october november december",
    "daytime": "morning afternoon evening/night/overnight/bedtime",
    "season": "spring summer autumn winter",
    "colour": "red orange yellow green blue purple pink brown black white grey silver beige navy teal",
    "setting": "production/prod staging development/dev",
    "system": "linux windows macos ios android",
    "days": "weekday/weekdays/weeknights weekend/weekends",
    "side": "north south east west",
    "order": "before/prior after",
    "progress": "done/complete/finished/resolved/fixed/closed/shipped/merged/released/delivered"
    " open/pending/outstanding/unresolved/ongoing/progress/underway/unfinished/incomplete/blocked/paused/stalled"
    " cancelled/canceled/abandoned/scrapped",
    "verdict": "approved/granted rejected/denied/declined",
    "life": "active/maintained/supported inactive/deprecated/retired/archived/decommissioned/discontinued",
    "health": "passing/healthy/working/stable failing/broken/unhealthy/flaky/unstable",
    "truth": "true false",
    "access": "public private",
    "writing": "read-only/readonly/immutable writable/read-write/mutable",
    "manner": "automatic/automatically/automated manual/manually",
    "timing": "synchronous/synchronously/sync asynchronous/asynchronously/async",
    "tone": "formal informal/casual",
    "length": "short/brief/concise/terse long/detailed/verbose/lengthy/thorough",
    "shade": "dark light",
    "level": "high/highest medium low/lowest",
    "heat": "hot/warm cold/cool",
    "case": "uppercase lowercase camelcase snake_case kebab-case pascalcase",
    "indent": "tabs spaces",
    "seat": "aisle window",
    "cabin": "economy business-class first-class",
    "presence": "remote/remotely onsite/on-site/in-person hybrid",
    "size": "small/little large/big",
    "hours": "full-time part-time",
    "term": "permanent temporary",
    "hand": "left-handed right-handed",
    "union": "single/unmarried/divorced married",
    "sign": "positive negative",
    "place": "indoors/indoor outdoors/outdoor",
    "storey": "upstairs downstairs basement attic",
    "direction": "ascending descending",
    "measures": "metric imperial",
    "scale": "celsius fahrenheit",
    "log level": "debug info warn/warning",
    "database": "postgres/postgresql mysql mariadb sqlite mongodb/mongo dynamodb oracle cassandra",
    "installer": "npm yarn pnpm bun",
    "python installer": "pip poetry uv conda pipenv",
    "cloud": "aws gcp azure heroku",
    "framework": "react vue angular svelte",
}
KINDS = {
    word: (kind, value.partition("/")[0])
    for kind, values in _KINDS.items()
    for value in values.split()
    for word in value.split("/")
}
_KIND_OF_STEM = {
    stem(word): f"<{kind}>" for word, (kind, _) in KINDS.items() if kind in ("indent", "database", "installer")
}
_KIND_OF_STEM |= dict.fromkeys(roots("live base locate move relocate host"), "<place>")
_NO_TOPIC = roots("use always never get make be have do")
TIMES = ("weekday", "month", "daytime", "season", "clock", "date", "year", "period")

WORD_KINDS = frozenset(_KINDS)
_GRAMMATICAL = AUXILIARIES | ARTICLES | NEGATIONS | PRONOUNS | FILLERS | PREPOSITIONS | CONDITIONS | {"and", "or"}


def is_content(word: str) -> bool:
    return word not in _GRAMMATICAL
