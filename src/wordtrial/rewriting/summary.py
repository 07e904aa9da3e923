"""What a run of the rewriting stage reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from wordtrial.datasets.rewrites import JudgeVerdict, RewriteRow
from wordtrial.rewriting.rewriter import SWAP_LABEL

SIZE_CHECKS = {"length", "sentences"}


@dataclass(frozen=True, kw_only=True)
class RewriteSummary:
    """The rows that were asked for, whether made now or found in the file."""

    accepted: int
    rejected: int
    failures: dict[str, int]  # check -> rejected rows whose last attempt failed it
    wrong_size_alone: int = 0  # rejected rows that failed no check but those of size
    untried: int = 0  # left unmade, since all before them had failed
    is_by_table: bool = False  # whether a table of swaps made them, and no translator
    retried: int  # accepted rows that took more than one attempt
    judged: int
    flagged: int
    no_verdict: int
    made: int  # by this run, like the spend below
    tokens: int
    cost: float  # of the calls that have a price

    @property
    def total(self) -> int:
        """Accepted and rejected rows together."""
        return self.accepted + self.rejected

    def __str__(self) -> str:
        lines = [f"{self.accepted} of {self.total} rewrites passed every check."]
        if self.retried:
            lines[0] += f" {self.retried} of them needed another attempt."
        if self.rejected:
            failed = ", ".join(f"{name} {count}" for name, count in self.failures.items())
            lines.append(f"{self.rejected} rejected and left out. Failed checks: {failed}.")
        if self.untried:
            lines.append(f"Since none passed, the other {self.untried:,} were not paid for.")
        if 2 * self.wrong_size_alone > self.rejected:
            lines.append(
                f"{self.wrong_size_alone} of them failed on length or sentence count alone. If the "
                "brief is meant to change those, relax the condition's `rewrite: checks:`, as in "
                "`max_length: 2` and `sentence_slack: 3`, or `skip: [length, sentences]`."
            )
        elif self.rejected > self.accepted and self.is_by_table:
            lines.append(
                "The table finds too little to swap in these items, so a comparison would say "
                "little. Use items with more prose, a table with their words, or a translator."
            )
        elif self.rejected > self.accepted:
            share = "Most" if self.accepted else "All"
            lines.append(
                f"{share} rewrites failed: this translator cannot follow the brief, and a "
                "comparison would say little. Use a stronger one."
            )
        if self.judged:
            lines.append(f"The judge flagged {self.flagged} of {self.judged} for a changed fact.")
        if self.no_verdict:
            lines[-1] += f" On {self.no_verdict} it gave no verdict."
        return "\n".join(lines)


def summarise(
    rows: Sequence[RewriteRow], made: Sequence[RewriteRow], new_verdicts: Sequence[JudgeVerdict]
) -> RewriteSummary:
    """The counts of all the `rows`, and the spend on those `made` and judged by this run."""
    accepted = [row for row in rows if row.accepted]
    rejected = [row for row in rows if not row.accepted]
    failed = [[reason.partition(":")[0] for reason in row.reasons] for row in rejected]
    failures = Counter(check for checks in failed for check in checks)
    flags = [verdict.flagged for row in accepted if (verdict := row.current_verdict)]
    spends = [(a.tokens, a.cost) for row in made for a in row.attempts]
    spends += [(verdict.tokens, verdict.cost) for verdict in new_verdicts]
    return RewriteSummary(
        accepted=len(accepted),
        rejected=len(rejected),
        failures=dict(failures.most_common()),
        wrong_size_alone=sum(bool(checks) and set(checks) <= SIZE_CHECKS for checks in failed),
        is_by_table=any(row.translator == SWAP_LABEL for row in rows),
        retried=sum(len(row.attempts) > 1 for row in accepted),
        judged=len(flags),
        flagged=flags.count(True),
        no_verdict=flags.count(None),
        made=len(made),
        tokens=sum(tokens for tokens, _ in spends),
        cost=sum((cost or 0.0 for _, cost in spends), 0.0),
    )
