"""One-letter tags for words, and the closed classes of English.

A sentence's tags form a string, so a pattern over words is a regular expression.
"""

NOUN, NAME, ADJECTIVE, VERB, PARTICIPLE, ADVERB, NUMBER = "NPJVGR9"
THE, A, DETERMINER, PRONOUN, BE, AUXILIARY, CONJUNCTION, SUBORDINATOR = "TADZBXCW"
OF, AS, LIKE, INCLUDING, PREPOSITION, SUCH, OTHER, NEGATION = "oaliIstn"
POSSESSIVE, COMMA, OPEN, CLOSE, QUOTE, MARK, END = 'S,()"-\n'

PREPOSITIONS = OF + AS + LIKE + INCLUDING + PREPOSITION
CLAUSE = PRONOUN + BE + AUXILIARY + SUBORDINATOR + NEGATION
AFTER_HEAD = PREPOSITIONS + CLAUSE  # What ends the part of a phrase that its head noun closes.
CONTENT = NOUN + NAME + ADJECTIVE + PARTICIPLE

_CLOSED = {
    THE: "the",
    A: "a an",
    DETERMINER: "this that these those my your his her its our their some any each every all both either "
    "neither many much several few most more less another various certain",
    PRONOUN: "i me you he him she it we us they them myself yourself himself herself itself ourselves "
    "themselves yours hers ours theirs someone somebody something anyone anybody anything everyone "
    "everybody everything nobody nothing none there here others etc",
    BE: "is are was were",
    AUXILIARY: "be been am has have had having do does did would could should shall",
    CONJUNCTION: "and or",
    SUBORDINATOR: "but nor so yet because although though while whereas if unless whether when where why "
    "how who whom whose which what whatever then than however also thus therefore",
    OF: "of",
    AS: "as",
    LIKE: "like",
    INCLUDING: "including especially notably particularly",
    PREPOSITION: "in on at by for with from to into onto over under about above below between among "
    "through throughout during before after since until against without within across along around near "
    "upon toward towards via per off beyond behind beside despite except versus",
    SUCH: "such",
    OTHER: "other",
    NEGATION: "not no never",
}
CLOSED_WORDS = {word: tag for tag, words in _CLOSED.items() for word in words.split()}
# Never a name, even in capitals.
PERSONAL_PRONOUNS = ("i", "you", "he", "she", "we", "they", "him", "her", "them")

# "A kind of bird" names the class after the "of".
KIND_WORDS = ("type", "kind", "sort", "form", "species", "variety", "breed")

# Enough of the open classes to mine a corpus when no WordNet is given.
_OPEN = {
    VERB: "can may might must will become became becomes include includes make makes take takes took get "
    "gets got go goes went come comes came give gives gave say says live lives eat eats ate grow grows "
    "grew lie lies contain contains began won wrote",
    PARTICIPLE: "born known made found built written held grown given taken seen sold spoken led set",
    ADVERB: "very often usually now still once only just too well best always sometimes",
}
OPEN_WORDS = {word: tag for tag, words in _OPEN.items() for word in words.split()}

# Plurals that the regular rules get wrong, as plural:singular.
_IRREGULAR = (
    "men:man women:woman children:child people:person mice:mouse lice:louse geese:goose teeth:tooth "
    "feet:foot oxen:ox movies:movie cookies:cookie zombies:zombie calories:calorie prairies:prairie "
    "wolves:wolf leaves:leaf knives:knife wives:wife lives:life calves:calf halves:half shelves:shelf "
    "thieves:thief loaves:loaf potatoes:potato tomatoes:tomato heroes:hero volcanoes:volcano buses:bus "
    "viruses:virus gases:gas niches:niche caches:cache headaches:headache menus:menu taxis:taxi "
    "fungi:fungus cacti:cactus bacteria:bacterium criteria:criterion phenomena:phenomenon genera:genus "
    "analyses:analysis crises:crisis indices:index matrices:matrix quizzes:quiz species:species "
    "series:series news:news"
)
IRREGULAR_PLURALS = {pair.split(":")[0]: pair.split(":")[1] for pair in _IRREGULAR.split()}
LEGAL_FORMS = frozenset(("inc", "corp", "co", "ltd", "llc", "plc", "gmbh", "ag", "sa", "nv"))
