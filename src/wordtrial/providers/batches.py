"""Which models batch, and what becomes of a batch whose run was interrupted."""

from collections.abc import Iterable

import anyio
from upath import UPath

from wordtrial.errors import InputError, printable
from wordtrial.providers import batch_files, internals
from wordtrial.providers.batch_files import OpenBatch
from wordtrial.providers.opening import Entry, WatchedModel
from wordtrial.providers.redaction import Redactor

_CANCEL_SECONDS = 20
_RESELLERS = ("bedrock", "vertex")  # as in anthropic/vertex/NAME


def check_batches(entry: Entry) -> None:
    """Refuse to batch a model whose calls would really be made one by one, all at once."""
    provider, service, *_ = entry.model.split("/")
    if provider not in internals.BATCHING_PROVIDERS or service in _RESELLERS:
        raise InputError(
            f"{entry.label} cannot be batched: its calls would all be made at once, at full price. "
            f"Only {', '.join(internals.BATCHING_PROVIDERS)} batch, through their own APIs. Leave "
            "out --batch, and give `batch: true` among the `settings` of the models that can."
        )


def settle_batches(folder: UPath, entries: Iterable[Entry]) -> list[str]:
    """Cancel the batches that a run left open, and say of each what is still owed."""
    by_label = {entry.label: entry for entry in entries}
    lines = []
    for batch in batch_files.open_batches(folder):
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
        batch_files.forget(folder, batch.id)
    return lines


async def _cancel(batch: OpenBatch, entry: Entry | None) -> str | None:
    """Why it could not be done."""
    if entry is None:
        return "the study no longer names that model"
    try:
        watched = WatchedModel(entry)
        try:
            with anyio.fail_after(_CANCEL_SECONDS):
                provider = batch.model.partition("/")[0]
                await internals.cancel_batch(provider, watched.model.api, batch.id)
        finally:
            await watched.aclose()
    except Exception as error:  # each client has its own
        return Redactor(entry.args, entry.settings).line(error)
    return None
