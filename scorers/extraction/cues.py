"""The words by which a reply commits to, doubts or rejects what it names."""

from wordtrial.scorers.extraction.markup import BOX


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Verbs and signs that equate two things, E-Prime's stand-ins for "is" among them.
COPULAS = _words("""
    is are was were be it's that's remains remain stands reads becomes equals seems appears proves
    emerges represents constitutes qualifies counts holds lies comes : = ≈ → -
""")
# Words that can stand between a cue and its answer without changing the sense.
LINKS = COPULAS | _words("""
    would should must will shall has have had to as out up be seem appear the a an that this it
    with for on in at of option choice letter number here now then again still also just only
    simply clearly obviously definitely certainly undoubtedly evidently probably likely most
    indeed actually really therefore thus hence exactly about approximately roughly around
    logically deductively formally overwhelmingly ultimately plainly surely fact by far equal
    following toward towards us directly strongly squarely heavily firmly decisively conclusively
    convincingly more mr mrs ms dr
""")

ROUNDERS = _words("about approximately exactly roughly around only just")

ANSWER_NOUNS = _words("answer ans verdict") | {BOX}
# These announce an answer only as a label ("Conclusion: B") or when praised ("the best option").
VERDICT_NOUNS = _words("""
    conclusion choice option selection pick decision determination judgment judgement result
    solution response evaluation assessment guess validity vote recommendation
""")
CULPRIT_NOUNS = _words("murderer killer culprit perpetrator")
FINAL = _words("final correct right best my our overall")
CHOOSING = _words("""
    choose chose select selected pick picked go going opt vote settle say conclude guess estimate
    answer recommend favor favour prefer lean leaning think believe accuse name identify stick
""")
FIRST_PERSON = _words("i i'd i'll i'm i've we we'd we'll let's my")
CHECKMARKS = _words("✓ ✔ ✅ ☑")
MARKS = CHECKMARKS | _words("✗ ✘ ❌")
PRAISE = CHECKMARKS | _words("""
    correct right best strongest stronger better likelier likeliest closest prime wins winner true
    guilty soundest wisest
""")
# Praise after "most" or "more".
MERITS = _words("""
    likely probable plausible accurate accurately appropriate reasonable logical suitable direct
    directly compelling convincing defensible fitting ethical justified sense parsimonious precise
    precisely closely consistent analogous calibrated credible complete sound balanced supported
""")
SUPPORT = _words("""
    fits matches works captures explains follows satisfies correctly accurately committed killed
    murdered did responsible earns prevails
""")
POINTING = _words("""
    points point pointing implicates implicate supports favors favours suggests corresponds
    corresponding matches matching aligns gives falls committed
""")
NAMING = _words("called termed known example")
LOOKING = _words("look search check expect")
CONCLUDING = _words("""
    therefore thus hence so consequently accordingly leaves leaving finally overall ultimately
    actually instead rather wait correction make →
""")

NEGATIONS = _words("""
    not never neither nor cannot can't isn't aren't wasn't doesn't don't didn't won't wouldn't
    couldn't shouldn't hardly
""")
BELIEVING = _words("think believe say argue mean certain conclude claim call consider make")
DISMISSING = _words("""
    than unlike except over eliminate eliminates eliminating eliminated exclude excludes excluding
    reject rejects rejecting discard dismiss rule rules ruling ruled versus vs besides
    wrong incorrect least alternative ✗ ✘ ❌
""")
FAULTS = _words("""
    wrong incorrect false fails fail lacks lack unlikely implausible irrelevant eliminated ruled
    excluded innocent weaker weakest worst least less tempting distractor trap misses ignores
    contradicts overstates unsupported ✗ ✘ ❌
""")
# What follows these is supposed, asked or put in another's mouth.
SUPPOSING = _words("if unless suppose supposing assume assuming when whenever")
DOUBTING = _words("""
    whether tempting tempted glance mistakenly wrongly naive naively unsure unlikely doubtful
    nothing
""")
FORMERLY = _words("initially initial originally original previously previous earlier")
REPORTING = _words("think thinks thought believe believes believed claims claimed suspected")
OTHER_PEOPLE = _words("some many people someone students others critics")
# Words that open a new clause, out of reach of the doubts and cues before them.
TURNS = _words("but however yet so therefore thus hence nevertheless nonetheless")
SUBORDINATORS = _words("because since while whereas although though given despite")
CLAUSE_OPENERS = TURNS | SUBORDINATORS | _words("which and then")
