"""Keys are checked by parsing both accounts and finding every mapping, member by member."""

import re
from itertools import permutations

from tests.datasets.generators.reading import key_text, only
from wordtrial.datasets.generators.draft import settings

VERBS = [verb for setting in settings("analogies")["settings"] for verb in setting["verbs"]]
LINK = re.compile(f"(.+?) ({'|'.join(VERBS)}) (.+)")


def read_account(text):
    """The verbs that hold from each member to each other one."""
    verbs = {}
    for sentence in text.removesuffix(".").split(". ")[1:]:
        source, verb, target = LINK.fullmatch(sentence).groups()
        verbs.setdefault((source, target), set()).add(verb)
    return verbs


def member_mappings(first, second):
    mappings = [{}]
    candidates = {member for pair in second for member in pair}
    for member in dict.fromkeys(member for pair in first for member in pair):
        mappings = [
            known | {member: match}
            for known in mappings
            for match in candidates - set(known.values())
            if all(
                first.get((member, a)) == second.get((match, b))
                and first.get((a, member)) == second.get((b, match))
                for a, b in known.items()
            )
        ]
    return mappings


def every_mapping(first, second):
    ours, theirs = (sorted(set().union(*account.values())) for account in (first, second))
    for order in permutations(theirs):
        verbs = dict(zip(ours, order, strict=True))
        renamed = {pair: {verbs[verb] for verb in held} for pair, held in first.items()}
        yield from (members | verbs for members in member_mappings(renamed, second))


def test_one_mapping_fits_and_gives_the_key(thousand, level):
    for item in thousand("analogical_reasoning", level)[: 200 // level]:
        first, second, terms, question = item.question.lower().split("\n\n")
        mapping = only(every_mapping(read_account(first), read_account(second)))
        hints = re.findall(r'"([^"]+)" matches "([^"]+)"', terms)
        assert bool(hints) == (level == 1)
        assert all(mapping[ours] == theirs for ours, theirs in hints)
        if match := re.search(r"the part that (.+) plays in the first", question):
            asked = match.groups()
        else:
            asked = LINK.fullmatch(re.search(r"in addition, (.+?)\.", question)[1]).groups()
        assert " ".join(mapping[word] for word in asked) == key_text(item).lower(), item.question
