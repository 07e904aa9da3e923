"""The running count of a study's trials and spend, which decides when it winds down."""

from dataclasses import dataclass, field

from wordtrial.store.spend import Cap, Spend


@dataclass
class Tally:
    cap: Cap = field(default_factory=Cap)
    spend: Spend = field(default_factory=Spend)
    finished: int = 0
    stopped_by: str | None = None  # a fault that ends the whole run
    given_up: set[str] = field(default_factory=set)  # the labels of models that kept failing

    @property
    def stop_reason(self) -> str | None:
        """Why no new trial should begin."""
        return self.stopped_by or self.cap.reached_by(self.spend)

    def may_start(self, model: str) -> bool:
        return self.stop_reason is None and model not in self.given_up

    def stop(self, fault: str | None) -> None:
        """Keep the first fault, since later ones tend to follow from it."""
        self.stopped_by = self.stopped_by or fault
