"""Checking the settings that a user wrote."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from wordtrial.errors import InputError, invalid, unknown

_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[, ]\d{3})+(?:\.\d+)?")


class UserModel(BaseModel):
    """Settings written by a user: immutable, and a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            valid = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in valid:
                    raise unknown("key", key, valid)
        return given

    @field_validator("*", mode="before")
    @classmethod
    def _ungroup_digits(cls, given: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        is_number = annotation in (int, float, int | None, float | None)
        return (
            re.sub("[, ]", "", given)
            if is_number and isinstance(given, str) and _GROUPED.fullmatch(given)
            else given
        )


Model = TypeVar("Model", bound=BaseModel)


def as_list(value: object) -> object:
    """For a field that takes a list, but where a user may write one value alone."""
    return value if isinstance(value, list | tuple) else [value]


def validated(model: type[Model], content: object, source: object) -> Model:
    """`content` as a `model`, or an error that names the source and each fault."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise invalid(str(source), error) from error


class _Numbered(BaseModel):
    format: Any = 1


def restored(model: type[Model], data: bytes, supported: int, source: object) -> Model:
    """JSON that we stored. Its format is checked first, since a later one may have other fields."""
    try:
        check_format(_Numbered.model_validate_json(data).format, supported, source)
        return model.model_validate_json(data)
    except ValidationError as error:
        raise invalid(str(source), error) from error


def check_format(found: object, supported: int, source: object) -> None:
    """Refuse stored data whose format number this release does not know."""
    if str(found) not in map(str, range(1, supported + 1)):
        raise InputError(
            f"{source} has format {found!r}, but this wordtrial reads up to format {supported}. "
            "Correct the number, or upgrade wordtrial."
        )
