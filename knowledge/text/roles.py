"""The parts that words play in asserting something, as bits, and the words of English that play each."""

from tailsieve.knowledge.text.dates import MONTHS

(
    # What a word is.
    LIGHT, PAST, PROGRESSIVE, ENDS_IN_S, AGENT, RECIPIENT, NUMERIC, CAPITALISED, ACRONYM, NAMELIKE, KNOWN,
    # Where it stands.
    OPENS, HYPHENED, CROWDED,
    # Words that refer, link and divide.
    REFERS, OWNS, HAS, BY, FROM, TO, THAT, WITH, PLACES, OPPOSES, RELATIVE, DIVIDES, LIMITS,
    TITLE, SUFFIX, PREFIX,
    # Words of relations' names.
    GENERAL, OF_TIME, OF_PLACE, MUTUAL, CONTAINS, LOCATES, EQUATES, RENAMES, MONTH, IN,
    # Words that withhold or withdraw an assertion.
    DENIES, FAILS, MODAL, DOUBTS, NEARLY, INTENDS, SUPPOSES, REPORTS, DISOWNS, NARROWS, ASKS, INVERTS, FINITE,
) = (1 << bit for bit in range(53))  # fmt: skip

_WORDS = {
    LIGHT: "can may might must will being",
    NUMERIC: "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    REFERS: "he she it they him her them his its their",
    OWNS: "his her its their whose",
    HAS: "has have had having with whose its his her their",
    BY: "by",
    FROM: "from",
    TO: "to",
    THAT: "that",
    WITH: "with between",
    PLACES: "in at on of from for within inside into",
    OPPOSES: "against without near outside before after unlike except despite beyond than",
    RELATIVE: "who whom whose which that where when",
    DIVIDES: "but whereas while although though because yet however ;",
    LIMITS: "only just until",
    TITLE: "mr mrs ms miss dr prof professor sir dame lord lady president senator governor mayor minister "
    "general captain colonel king queen prince princess judge justice rev saint st agent chairman ceo",
    SUFFIX: "inc corp corporation co company ltd limited llc plc gmbh ag sa nv jr sr",
    PREFIX: "new north south east west northern southern eastern western",
    GENERAL: "name number total amount count value date year time day place location site",
    OF_TIME: "date year day birthday since",
    OF_PLACE: "place location site birthplace",
    MUTUAL: "spouse married marry marries marriage wed divorced engaged sibling siblings cousin twin twinned "
    "partner partners friend friends colleague colleagues neighbour neighbor neighbours neighbors border "
    "borders bordered adjacent near rival rivals competitor ally allied related relative similar same equal "
    "equals opposite alias aka synonym met meets knows connected linked associated merged fought",
    CONTAINS: "location located situated part place",
    LOCATES: "located situated based found lies lie part",
    IN: "in at on within inside",
    EQUATES: "as became become becomes named appointed elected remains remained",
    RENAMES: "known referred",
    MONTH: " ".join(MONTHS),
    DENIES: "not no never neither nor cannot nobody none",
    FAILS: "failed fails refused refuses declined declines unable",
    MODAL: "may might could would should will must shall",
    DOUBTS: "perhaps maybe possibly probably presumably apparently allegedly reportedly supposedly "
    "purportedly seemingly potentially likely unlikely alleged rumoured rumored supposed purported reputedly "
    "falsely wrongly mistakenly erroneously incorrectly hypothetically",
    NEARLY: "almost nearly",
    INTENDS: "plan plans planned planning hope hopes hoped hoping want wants wanted intend intends intended "
    "expect expects expected aim aims aimed try tries tried trying attempt attempts attempted seek seeks "
    "sought propose proposes proposed offer offers offered promise promised threatened agreed said seem "
    "seems seemed appear appears appeared set due about scheduled poised bid talks considering considered",
    SUPPOSES: "if unless whether suppose supposing assuming assume imagine",
    REPORTS: "believe believes believed think thinks thought claim claims claimed allege alleges allegation "
    "allegations rumour rumours rumor rumors doubt doubts doubted doubtful suspect suspects suspected "
    "speculate speculates speculated speculation wish wishes wished pretend pretends pretended dreamed "
    "dreamt possible unclear uncertain legend belief misconception deny denies denied dispute disputes "
    "myth hoax false untrue lie lied",
    DISOWNS: "false untrue myth hoax wrong incorrect mistaken denied denies disproved disproven debunked "
    "refuted retracted disputed unconfirmed unfounded unproven baseless fabricated",
    ASKS: "?",
    FINITE: "is are was were has had does did",
    INVERTS: "had were",
    NARROWS: "former ex would fake false future potential possible prospective non toy "
    "vice deputy assistant step",
}
# The base of a verb, its irregular past forms, and after a slash the other words of the same root.
_IRREGULAR = """
    birth born, die died / dies dying death dead, begin began begun, become became, break broke broken,
    bring brought, build built, buy bought, catch caught, choose chose chosen, come came, draw drew drawn,
    drive drove driven, eat ate eaten, fall fell fallen, fight fought, find found, fly flew flown, get got,
    give gave given, go went gone / goes, grow grew grown, hold held, keep kept, know knew known, lead led,
    leave left, lose lost / loss, make made, meet met, pay paid, run ran, say said, see saw seen,
    sell sold / sale, send sent, shoot shot, show shown, sing sang sung, sit sat, speak spoke spoken,
    spend spent, stand stood, steal stole stolen, strike struck, take took taken, teach taught, tell told,
    think thought, throw threw thrown, wear wore worn, win won, write wrote written, use used / uses using,
    bury buried / burial, succeed / successor, precede / predecessor, acquire / acquisition,
    long / length, high / height, wide / width, deep / depth, weigh / weight, child / children,
    woman / women, man / men, wife / wives, person / people, marry / marriage
"""

ROLES: dict[str, int] = {}
BASES: dict[str, str] = {}
for _role, _words in _WORDS.items():
    ROLES |= {word: ROLES.get(word, 0) | _role for word in _words.split()}
for _entry in _IRREGULAR.split(","):
    _verb, _, _others = _entry.partition("/")
    _base, *_past = _verb.split()
    ROLES |= {word: ROLES.get(word, 0) | PAST for word in _past}
    BASES |= dict.fromkeys((*_past, *_others.split()), _base)
