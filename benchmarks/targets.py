"""How a benchmark says whether it reached a target."""


def verdict(met):
    return "met" if met else "MISSED"
