"""Opening a study's models, and settling the batches that an earlier run left open."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import anyio
from dotenv import find_dotenv, load_dotenv
from inspect_ai.model import GenerateConfig, ModelInfo, get_model, get_model_info, set_model_info
from upath import UPath

from wordtrial.errors import InputError, printable
from wordtrial.providers import batches
from wordtrial.providers.guard import guard
from wordtrial.providers.prices import announce_price
from wordtrial.providers.redaction import Redactor, without_secrets
from wordtrial.providers.reply import endpoint_of
from wordtrial.providers.watch import ModelStatus, current_watch, opened

_CANCEL_SECONDS = 20


class Entry(Protocol):
    """A model as a study names it."""

    @property
    def model(self) -> str:
        """Its name for Inspect."""

    @property
    def label(self) -> str:
        """Its name in the study."""

    @property
    def base_url(self) -> str | None:
        """Its server, if that is not the provider's own."""

    @property
    def args(self) -> dict[str, Any]:
        """The provider's arguments, as the user gave them."""

    @property
    def opening_args(self) -> dict[str, Any]:
        """The arguments that it is opened with."""

    @property
    def settings(self) -> dict[str, Any]:
        """Its generation settings."""

    @property
    def reply_settings(self) -> dict[str, Any]:
        """The settings that shape a reply."""

    @property
    def is_local(self) -> bool:
        """Whether its weights are loaded into this process."""

    @property
    def hash(self) -> str:
        """Equal for two entries that would give the same replies."""


class WatchedModel:
    """An open model, all of whose calls are guarded."""

    def __init__(self, entry: Entry) -> None:
        load_dotenv(find_dotenv(usecwd=True))  # as `inspect eval` does
        self.entry = entry
        self.redactor = Redactor(entry.args, entry.settings)
        extra_body = entry.settings.get("extra_body") or {}
        self._status = ModelStatus(entry.model, entry.label, self.redactor, extra_body)
        args = entry.opening_args
        try:
            self.model = get_model(
                entry.model,
                config=GenerateConfig(**entry.reply_settings),
                base_url=entry.base_url,
                memoize=False,
                **(with_fast_dtype(args) if self._status.provider == "hf" else args),
            )
        except Exception as error:  # each provider has its own errors for a missing key or package
            raise InputError(f"Cannot use {entry.model}: {self.describe(error)}") from None
        if entry.is_local and get_model_info(self.model) is None:
            # Or else Inspect loads the weights a second time, to look the name up.
            set_model_info(str(self.model), ModelInfo())
        if body := args.get("extra_body"):  # Inspect would log its keys. The provider has them
            self.model.model_args = {**self.model.model_args, "extra_body": without_secrets(body)}
        opened[guard(self.model)] = self._status
        if watch := current_watch.get():
            announce_price(self.model, entry.model, watch.prices or {})

    @property
    def set_aside(self) -> str | None:
        """Why no further call can succeed, as with a bad key, a retired name or no credit."""
        return self._status.set_aside

    @property
    def last_failure(self) -> str | None:
        """The provider's words for its latest failure."""
        return self._status.last_failure

    @property
    def endpoint(self) -> str:
        """The server's URL, as each trial records it."""
        return endpoint_of(self.model.api, self.entry.model)

    def assume_it_answers(self) -> None:
        """Take a forbidden request to be about its own prompt, and not about the key or name."""
        self._status.has_answered = True

    def describe(self, error: BaseException) -> str:
        """An error as one plain line, without keys."""
        return self.redactor.line(error)

    async def aclose(self) -> None:
        """Close its sockets, which is possible only while their event loop runs."""
        if not self.entry.is_local:
            await self.model.api.aclose()


class OpenModels:
    """Opens models for one process, and keeps the last local one so that it loads only once."""

    def __init__(self) -> None:
        self._local: WatchedModel | None = None
        self._hosted: dict[str, ModelStatus] = {}  # by label, as last opened

    def open(self, entry: Entry) -> WatchedModel:
        """The model, ready for one evaluation."""
        if not entry.is_local:
            # A client's connections belong to one event loop, and each evaluation has its own.
            watched, before = WatchedModel(entry), self._hosted.get(entry.label)
            watched._status.has_answered = bool(before and before.has_answered)
            self._hosted[entry.label] = watched._status
            return watched
        if self._local is None or self._local.entry.hash != entry.hash:
            self._local = None  # free its memory first
            self._local = WatchedModel(entry)
        self._local._status.label = entry.label
        return self._local


def default_connections(entry: Entry) -> int:
    """The provider's own limit on calls at once. Also checks its key and package."""
    if entry.is_local:  # asking would load the weights
        return int(entry.args.get("batch_size", 32))
    return WatchedModel(entry).model.api.max_connections()


def check_batches(entry: Entry) -> None:
    """Raise an `InputError` if the model's calls cannot be batched."""
    batches.check_batching(entry.model, entry.label)


def settle_batches(folder: UPath, entries: Iterable[Entry]) -> list[str]:
    """Cancel the batches that a run left open, and say of each what is still owed."""
    by_label = {entry.label: entry for entry in entries}
    lines = []
    for batch in batches.open_batches(folder):
        named = f"batch {printable(batch.id)} of {batch.requests:,} calls to {batch.label}"
        if fault := anyio.run(_cancel, batch, by_label.get(batch.label)):
            lines.append(
                f"The unfinished {named} could not be cancelled ({fault}). Unless you cancel it "
                "at the provider, all its calls are still owed, and no cap counts them."
            )
        else:
            lines.append(
                f"Cancelled the unfinished {named}. Those that the provider had already made are "
                "still owed, and no cap counts them."
            )
        batches.forget(folder, batch.id)
    return lines


async def _cancel(batch: batches.OpenBatch, entry: Entry | None) -> str | None:
    """Why it could not be done."""
    if entry is None:
        return "the study no longer names that model"
    try:
        watched = WatchedModel(entry)
        try:
            with anyio.fail_after(_CANCEL_SECONDS):
                await batches.cancel(batch, watched.model.api)
        finally:
            await watched.aclose()
    except Exception as error:  # each client has its own
        return Redactor(entry.args, entry.settings).line(error)
    return None


def with_fast_dtype(args: Mapping[str, Any]) -> dict[str, Any]:
    """An `hf/` model's arguments, with a dtype for the CPU unless the user chose one.

    Most checkpoints load as 16-bit floats, which a CPU without hardware for them multiplies four
    to twelve times more slowly than 32-bit ones.
    """
    if args.keys() & {"dtype", "torch_dtype"}:
        return dict(args)
    try:
        import torch
    except ImportError:  # Inspect then says what to install
        return dict(args)
    has_accelerator = torch.cuda.is_available() or torch.backends.mps.is_available()
    if not str(args.get("device") or ("gpu" if has_accelerator else "cpu")).startswith("cpu"):
        return dict(args)
    return {**args, "dtype": "bfloat16" if _multiplies_bfloat16(torch) else "float32"}


def _multiplies_bfloat16(torch: Any) -> bool:
    """It takes both: torch's kernels may only emulate the instructions, or be barred from them."""
    checks = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    has_instructions = any(getattr(torch.cpu, check, bool)() for check in checks)
    # ATEN_CPU_CAPABILITY and ONEDNN_MAX_CPU_ISA can each hold torch to older instructions.
    has_kernels = getattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", bool)()
    is_held_back = torch.backends.cpu.get_cpu_capability() != "AVX512"
    return has_instructions and bool(has_kernels) and not is_held_back
