"""Sets of cases as integers with one bit for each case, where a case's own bits are its facts."""

from collections.abc import Iterable, Sequence
from functools import cache


def all_cases(facts: int) -> int:
    return (1 << (1 << facts)) - 1


@cache
def fact_cases(facts: int) -> tuple[int, ...]:
    """For each fact, the cases in which it holds."""
    if facts == 0:
        return ()
    half = 1 << (facts - 1)
    earlier = (cases | cases << half for cases in fact_cases(facts - 1))
    return (*earlier, all_cases(facts - 1) << half)


def meeting(counts: Iterable[int], conditions: Sequence[int], everything: int) -> int:
    """The cases in which the number of conditions that hold is one of `counts`."""
    exactly = [everything]
    for cases in conditions:
        pairs = zip([*exactly, 0], [0, *exactly], strict=True)
        exactly = [same & ~cases | fewer & cases for same, fewer in pairs]
    return sum(exactly[count] for count in counts)


def is_balanced(cases: int, everything: int) -> bool:
    """Whether a quarter to three quarters of all cases are in the set."""
    return 1 / 4 <= cases.bit_count() / everything.bit_count() <= 3 / 4


def identifying(
    case: int, columns: Sequence[int], offered: Sequence[int], everything: int
) -> list[int] | None:
    """Some of the `offered` columns whose values single out the case, with none to spare.

    Those offered first are the first to be left out.
    """

    def single_out(chosen: Iterable[int]) -> bool:
        alike = everything
        for index in chosen:
            alike &= columns[index] if columns[index] >> case & 1 else ~columns[index]
        return alike == 1 << case

    if not single_out(offered):
        return None
    kept = list(offered)
    for index in offered:
        if single_out(others := [other for other in kept if other != index]):
            kept = others
    return kept
