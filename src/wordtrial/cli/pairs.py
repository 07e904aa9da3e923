"""Options that are given several times, each as NAME=VALUE."""

from wordtrial.errors import InputError


def read_pairs(given: list[str] | None, option: str, form: str = "NAME=VALUE") -> dict[str, str]:
    """The values by name. An error repeats no value, since one may be an API key."""
    values: dict[str, str] = {}
    for pair in given or []:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or not value:
            raise InputError(f"Each {option} takes {form}.")
        if values.setdefault(name, value) != value:
            raise InputError(f"{option} maps {name} twice. Give it once.")
    return values
