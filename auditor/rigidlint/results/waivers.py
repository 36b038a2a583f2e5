"""Which findings the waivers of a configuration accept, and which waivers are stale."""

import os
import re
from collections.abc import Collection
from functools import cache
from glob import escape, iglob

from rigidlint.config.options import Waiver
from rigidlint.config.resolved import Config
from rigidlint.findings.records import Copy, Finding
from rigidlint.findings.suppression import only_on
from rigidlint.paths import shown_path


@cache
def wildcard(pattern: str) -> re.Pattern[str]:
    """Only `*` and `?` are special, since brackets are common in object paths."""
    return re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), re.DOTALL)


def names_a_file(config: Config, waiver: Waiver) -> bool:
    pattern = waiver.file.strip("/") if "/" in waiver.file.rstrip("/") else f"**/{waiver.file}"
    return any(iglob(os.path.join(escape(config.folder), pattern), recursive=True))


class Waivers:
    """Keeps count over a whole run. `rules` are those of its command."""

    def __init__(self, rules: Collection[str]) -> None:
        self.rules = rules
        self.used: dict[tuple[Config, Waiver], bool] = {}  # whether each has hidden anything
        self.tried: set[Waiver] = set()  # those whose files were in this run

    def meet(self, config: Config, paths: list[str]) -> None:
        """Note that these files are judged under this configuration."""
        for waiver, names in config.waived_rules.items():
            if any(name in self.rules and config.rules.wants(name) for name in names):
                self.used.setdefault((config, waiver), False)
                if any(config.matches((waiver.file,), path) for path in paths):
                    self.tried.add(waiver)

    def accepted(self, config: Config, paths: list[str], finding: Finding) -> set[Copy]:
        """The instances of a finding that some waiver accepts."""
        files, found = [*paths, *filter(None, [finding.file])], set()
        for waiver, names in config.waived_rules.items():
            if (
                finding.rule in names
                and any(
                    wildcard(waiver.field).fullmatch(name or "")
                    for name in (finding.field, finding.key)
                )
                and any(config.matches((waiver.file,), file) for file in files)
            ):
                copies = {
                    c for c in finding.instances if wildcard(waiver.object).fullmatch(c.object)
                }
                if copies:
                    self.used[config, waiver] = True
                found |= copies
        return found

    def leave(self, config: Config, paths: list[str], findings: list[Finding]) -> list[Finding]:
        """The findings, each with only those instances that no waiver accepts."""
        left = []
        for finding in findings:
            waived = self.accepted(config, paths, finding)
            copies = [copy for copy in finding.instances if copy not in waived]
            left += [only_on(finding, copies)] if copies else []
        return left

    def unused(self) -> list[str]:
        return [
            f'{shown_path(config.path, ())}: rule "{waiver.rule}", '
            f'file "{waiver.file}", object "{waiver.object}"'
            + (f', field "{waiver.field}"' if waiver.field != "*" else "")
            for (config, waiver), used in self.used.items()
            if not used and (waiver in self.tried or not names_a_file(config, waiver))
        ]
