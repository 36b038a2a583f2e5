"""Which rules report, and how."""

from msgspec import Struct

from rigidlint.findings.records import Severity
from rigidlint.scene.engines import ENGINES, Engine


class RuleSettings(Struct, frozen=True):
    """Every name is a rule's own: families and peer codes are already expanded."""

    selected: tuple[str, ...] | None = None  # None for all
    ignored: tuple[str, ...] = ()
    severities: dict[str, Severity] = {}
    options: dict[str, dict[str, float]] = {}
    profile: str | None = None

    @property
    def engine(self) -> Engine | None:
        return ENGINES.get(self.profile or "")

    def wants(self, name: str) -> bool:
        return name not in self.ignored and (self.selected is None or name in self.selected)

    def arguments(self, name: str) -> dict[str, float]:
        return {key.replace("-", "_"): value for key, value in self.options.get(name, {}).items()}
