"""How a strategy's guesses compare with luck."""

from collections import Counter

from wordtrial.datasets.audit.strategies import Guess

_NEGLIGIBLE = 1e-30


def accuracy(guesses: Counter[Guess]) -> float:
    right = sum(count * guess.has_key / guess.shortlist for guess, count in guesses.items())
    return right / guesses.total()


def chance_accuracy(guesses: Counter[Guess]) -> float:
    return sum(count / guess.options for guess, count in guesses.items()) / guesses.total()


def chance_of_luck(guesses: Counter[Guess]) -> float:
    """The exact probability of as many shortlisted keys or more, if each key is drawn at random.

    Ties and option counts give each item its own chance, so the count is Poisson binomial: the
    convolution of one binomial for each distinct chance.
    """
    import numpy as np
    from scipy.stats import binom

    sizes: Counter[float] = Counter()
    for guess, count in guesses.items():
        sizes[guess.shortlist / guess.options] += count
    distribution, least = np.ones(1), 0
    for chance, size in sizes.items():
        masses = binom.pmf(np.arange(size + 1), size, chance)
        likely = np.flatnonzero(masses > _NEGLIGIBLE)
        distribution = np.convolve(distribution, masses[likely])
        least += int(likely[0])
    hits = sum(count for guess, count in guesses.items() if guess.has_key)
    return float(distribution[max(hits - least, 0) :].sum())
