"""Texts and items for the tests of rewriting."""

from wordtrial.datasets.item import Item

# The three examples in section 3.3 of "The Etymology Tax" (Orbis), on a MuSR opening line.
PAPER_ORIGINAL = (
    "In an adrenaline inducing bungee jumping site, Mack's thrill-seeking adventure came to a "
    "gruesome end by a nunchaku; now, it's up to Detective Winston to unravel the deadly secrets "
    "between Mackenzie and Ana."
)
PAPER_ANGLISH = (
    "At a heart-racing bungee leap grounds, Mack's daredevil outing came to a grisly end by a "
    "nunchaku; now, it falls to Sleuth Winston to unravel the deathly hidden truths between "
    "Mackenzie and Ana."
)
PAPER_CLASSICAL = (
    "In an adrenaline-inducing bungee-jumping locale, Mack's audacious escapade culminated in a "
    "gruesome demise by nunchaku; now, it fell to Detective Winston to unravel the lethal enigma "
    "betwixt Mackenzie and Ana."
)


def problem(number, task="sums"):
    return Item(
        id=f"q:{number}",
        task=task,
        kind="number",
        question=f"Nora purchased {number} pears and then bought 3 more. How many has she now?",
        answer=str(number + 3),
        why="the reason for the key",
    )
