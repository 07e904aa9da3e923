"""Items whose keys are drawn at random, so that no cue can work."""

from wordtrial.datasets.item import LETTERS, Item

WORDS = ["ash", "beech", "cedar", "elm", "fir", "hawthorn", "larch", "lime", "oak", "sycamore"]


def item(number, answer, choices=(), task="quiz", **fields):
    kind = "choice" if choices else "validity" if answer.endswith("VALID") else "text"
    fields = {"question": f"Question {number}: ash, cedar or lime?"} | fields
    return Item(id=str(number), task=task, kind=kind, choices=choices, answer=answer, **fields)


def honest_items(size, rng, tasks=1, twins=1):
    """Random keys among two to five options that often tie. Twins share options and key."""
    items = []
    for cluster in range(size // twins):
        choices = tuple(rng.sample(WORDS, rng.randint(2, 5)))
        answer = rng.choice(LETTERS[: len(choices)])
        if cluster % 5 == 4:
            choices, answer = (), rng.choice(["VALID", "INVALID"])
        for _ in range(twins):
            items.append(
                item(len(items), answer, choices, f"t{cluster % tasks}", cluster=str(cluster))
            )
    return items
