"""Small classes of English words, which stand in for a part-of-speech tagger."""


def word_set(listed: str) -> frozenset[str]:
    """The words of a text that has spaces between them."""
    return frozenset(listed.split())


ARTICLES = word_set("a an the")
POSSESSIVES = word_set("my your his her its our their")
DETERMINERS = ARTICLES | POSSESSIVES | word_set("this that these those some any no every each")
SUBJECTS = word_set("i you he she it we they")
OBJECT_PRONOUNS = word_set(
    "me you him her it us them himself herself itself nothing something everyone everything"
)
PREPOSITIONS = word_set(
    """
    about above across after against along among around as at before behind below between by
    despite during for from in inside into like near of off on onto out outside over since through
    throughout to toward towards under until up upon with within without
    """
)
CONJUNCTIONS = word_set(
    "and or but nor because if unless when whenever while whether although though than so"
)
AUXILIARIES = word_set(
    """
    am is are was were be been has have had do does did can could may might must shall should
    will would
    """
)
# Adverbs that may stand between an auxiliary and its verb, apart from those in -ly.
_MIDDLE_ADVERBS = word_set(
    """
    not never ever always already also just still now often even all both long once since
    almost quite sometimes somehow therefore thus indeed rather
    """
)
_NOT_ADVERBS = word_set(
    """
    ally anomaly apply assembly belly bully comply early family fly imply italy july monopoly
    multiply rally rely reply supply
    """
)
IRREGULAR_PARTICIPLES = word_set(
    """
    arisen beaten been begun bent bitten blown born bought bound broken brought built caught chosen
    dealt done drawn driven drunk eaten fallen fed felt flown forgiven forgotten fought found frozen
    given gone got gotten grown had heard held hidden hung kept known laid led left lent lost made
    meant met overheard paid proven ridden risen said sat seen sent shaken shot shown slept sold
    sought spent spoken stolen stood struck stuck sung sworn taken taught thought thrown told torn
    understood undergone withdrawn woken won worn written
    """
)
# Participles that are spelt like the bare verb.
BARE_PARTICIPLES = word_set("become come cost cut hit hurt let put quit read run set shut spread")
_NOT_PARTICIPLES = word_set(
    """
    bed bleed breed embed exceed feed heed hundred indeed naked need proceed red sacred seed shed
    speed succeed wicked
    """
)
ADJECTIVES = word_set(
    """
    alive amazing angry awake aware awesome bad big brief bright broad busy calm certain cheap clean
    clear close cold common complex cool correct dangerous dark dead decent deep different difficult
    direct dull early easy empty even excellent expensive fair false far fast few fine firm flat
    free friendly full fun good great guilty happy hard harsh heavy high hot huge important
    incorrect innocent interesting invalid irrelevant large late light likely long loud low many
    mild minor missing modest much narrow near neat necessary new nice odd often ok okay old open
    poor quick quiet rare ready relevant rich right robust rough sad safe severe sharp short sick
    similar simple slim slow small smart smooth soft solid soon sound standard steep straight
    straightforward strange strict strong subtle sure sweet tall thin thorough tight tough true
    unclear unlikely vague valid warm weak weird well wide wild wrong young
    """
)
_ADJECTIVE_ENDINGS = tuple(
    word_set("able ible al ant ent ar ary ate ed ful ic ing ish ive less ly ous ky sy zy dy py vy")
)


def is_word(token: str) -> bool:
    """Whether a token is a word or a number, and no mark."""
    return token[0].isalnum()


def is_middle_adverb(token: str) -> bool:
    """Whether a word may stand between an auxiliary and its verb, as "never" does."""
    is_derived = token.endswith("ly") and token not in _NOT_ADVERBS and token not in ADJECTIVES
    return is_derived or token in _MIDDLE_ADVERBS


def is_participle(token: str) -> bool:
    """Whether a word is a past participle that is not also the bare verb."""
    regular = token.endswith("ed") and token not in _NOT_PARTICIPLES
    return regular or token in IRREGULAR_PARTICIPLES


def is_gradable(token: str) -> bool:
    """Whether a word looks like an adjective or an adverb."""
    return token in ADJECTIVES or (len(token) > 4 and token.endswith(_ADJECTIVE_ENDINGS))


def ends_phrase(token: str) -> bool:
    """Whether a token cannot continue a noun phrase or an adjective phrase."""
    closed_classes = (PREPOSITIONS, CONJUNCTIONS, AUXILIARIES)
    return not is_word(token) or any(token in words for words in closed_classes)


def starts_object(token: str) -> bool:
    """Whether a token opens a noun phrase, or is an object pronoun."""
    return token in DETERMINERS or token in OBJECT_PRONOUNS


def ends_with_s(token: str) -> bool:
    """Whether a word looks like a plural noun or a verb in the third person."""
    return token.endswith("s") and not token.endswith(("ss", "us", "is"))
