"""Decoding under a ban, for `hf/` models.

Blocking the token " be" would also block "beet", and allowing it would let the model start a word
that it may not end. So the model writes freely, and the ban's own checker reads along. When a
violation is complete, the reply is taken back to where that word began, and goes on from there
with any other token. The model's cache is kept: tokens taken back are only masked.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import lru_cache, partial
from inspect import signature
from types import SimpleNamespace
from typing import Any

from wordtrial.errors import InputError
from wordtrial.language.ban import Ban
from wordtrial.language.tokens import Tokens
from wordtrial.language.violations import Violation, find_violations

_MOST_RETRACTIONS = 2_000  # in one reply. Past that it is left alone, and its violations show
_UNFINISHED_WORD = re.compile(r"(?<![\w'’-])[\w'’-]+$")
_AMBIGUOUS_ENDING = re.compile(r"['’][sd]$", re.IGNORECASE)  # "it's" may be "it has"


def under_bans(api: Any, bans: Sequence[Ban]) -> Any:
    """A copy of an `hf/` provider that shares its weights, and whose replies keep to the bans."""
    layers = getattr(api.model.config, "layer_types", None) or ()
    if getattr(api.model, "_is_stateful", False) or not all(
        kind in ("full_attention", "sliding_attention") for kind in layers
    ):
        raise InputError(f"{api.model_name} has recurrent layers, which cannot take a token back.")
    twin = copy(api)
    twin.model = copy(api.model)
    decoder = _decoder(api.tokenizer, tuple(bans))
    twin.model.generate = partial(api.model.generate, custom_generate=decoder)
    return twin


class GrowingReply:
    """One reply as it is written."""

    def __init__(self, tokenizer: Any, bans: Sequence[Ban]) -> None:
        self.tokens: list[int] = []
        self.is_done = False
        self._tokenizer, self._bans = tokenizer, bans
        self._ends: list[int] = []  # where each token ends in the text
        self._ruled_out: dict[int, list[int]] = defaultdict(list)  # tokens, by position
        self._retractions = 0
        self._has_exceptions = any(ban.exempt or ban.grammar == "filler" for ban in bans)

    @property
    def ruled_out(self) -> list[int]:
        """The tokens that have led to a violation from this point."""
        return self._ruled_out[len(self.tokens)]

    def add(self, token: int, *, is_last: bool) -> None:
        """Write a token, and take back the last word of a violation that it completes."""
        self.tokens.append(token)
        text = self._tokenizer.decode(
            self.tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        self._ends.append(len(text))
        if not is_last:
            text = _UNFINISHED_WORD.sub("", text)
        found = find_violations(text, self._bans) if self._retractions < _MOST_RETRACTIONS else []
        certain = [one for one in found if is_last or self._is_certain(one, text)]
        self.is_done = is_last and not certain
        if certain:
            self._take_back(bisect_right(self._ends, _start_of_last_word(certain[0])))

    def _is_certain(self, violation: Violation, text: str) -> bool:
        """The next word may excuse it, as "than" does "rather"."""
        may_be_excused = self._has_exceptions or _AMBIGUOUS_ENDING.search(violation.word)
        return not may_be_excused or bool(text[violation.end :].strip(" "))

    def _take_back(self, position: int) -> None:
        self._retractions += 1
        self._ruled_out[position].append(self.tokens[position])
        for later in range(position + 1, len(self.tokens) + 1):
            self._ruled_out.pop(later, None)
        del self.tokens[position:], self._ends[position:]


def _start_of_last_word(violation: Violation) -> int:
    """A contraction counts as a word, so "it's" may still become "it seems"."""
    words = Tokens(violation.word)
    last = len(words.lower) - 1
    return violation.start + (words.span(last, last)[0] if words.lower else 0)


@lru_cache(maxsize=8)  # Inspect batches only the requests that have the very same function
def _decoder(tokenizer: Any, bans: tuple[Ban, ...]) -> Any:
    import torch

    def decode(
        model: Any,
        input_ids: Any,
        logits_processor: Any,
        stopping_criteria: Any,
        generation_config: Any,
        **inputs: Any,
    ) -> Any:
        """A decoding loop for transformers' `custom_generate`, with the usual sampling."""
        drafts = [GrowingReply(tokenizer, bans) for _ in input_ids]
        width = input_ids.shape[1]
        columns = [list(range(width)) for _ in drafts]  # of each row's tokens, in the cache
        given = inputs.get("attention_mask")  # transformers drops one that masks nothing
        mask = torch.ones_like(input_ids) if given is None else given.clone()
        fed, cache = input_ids, None
        # transformers is renaming this argument, and will drop the old name.
        cache_name = (
            "cache" if "cache" in signature(model.forward).parameters else "past_key_values"
        )

        def whole(row: int, *more: int) -> Any:
            written = input_ids.new_tensor([*drafts[row].tokens, *more])
            return torch.cat([input_ids[row], written])[None]

        while not all(draft.is_done for draft in drafts):
            positions = (mask.cumsum(-1) - 1).clamp(min=0)[:, -fed.shape[1] :]
            step = model(
                input_ids=fed,
                attention_mask=mask,
                position_ids=positions,
                use_cache=True,
                logits_to_keep=1,
                **{cache_name: cache},
            )
            cache = step[cache_name]
            for row, draft in enumerate(drafts):
                if draft.is_done:
                    continue
                scores = step.logits[row, -1:].float().clone()
                scores[0, draft.ruled_out] = -torch.inf
                scores = logits_processor(whole(row), scores)
                sampled = generation_config.do_sample
                token = int(scores.softmax(-1).multinomial(1) if sampled else scores.argmax())
                draft.add(token, is_last=bool(stopping_criteria(whole(row, token), scores)))
                # The row's last token is fed next. After a retraction it is fed a second time.
                last = width + len(draft.tokens) - 1
                mask[row, columns[row][last:]] = 0
                columns[row][last:] = [mask.shape[1]]
            fed = torch.cat([whole(row)[:, -1:] for row in range(len(drafts))])
            mask = torch.cat([mask, torch.ones_like(fed)], dim=-1)

        rows = [whole(row)[0] for row in range(len(drafts))]
        sequences = torch.nn.utils.rnn.pad_sequence(rows, True, generation_config.pad_token_id)
        return SimpleNamespace(sequences=sequences, logits=None, hidden_states=None)

    return decode
