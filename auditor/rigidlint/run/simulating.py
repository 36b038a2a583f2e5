"""Trying a set of files in their engines."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.config.lookup import Configs
from rigidlint.config.plugins import check_rules, trial_rules
from rigidlint.findings.builder import Raised, findings_by_origin
from rigidlint.findings.suppression import with_causes
from rigidlint.inspect.unexamined import UnexaminedTally
from rigidlint.results.baseline import BaselineFiles
from rigidlint.results.reports import Report
from rigidlint.results.verdicts import Judge
from rigidlint.rules.engine import faults_of, unread_faults
from rigidlint.rules.explanations import CAUSES, explanation
from rigidlint.run.auditing import add_results, triangle_budget
from rigidlint.run.runner import Runner
from rigidlint.run.tasks import Outcome, SurveyTask, Task, survey
from rigidlint.run.variants import require_offered
from rigidlint.scene import Reading
from rigidlint.simulation.choice import engine_for, require_engine

if TYPE_CHECKING:
    from rigidlint.simulation.bench import Bench

LOAD = "trial-load"


class SimulateTask(SurveyTask, kw_only=True):
    """Runs one selection of variants."""

    def explained(self, bench: "Bench", failures: list[Raised]) -> list[Raised]:
        causes = tuple({name for raised in failures for name in CAUSES[raised.rule]})
        profile = self.rules.profile if bench.simulator.is_rebuilt else bench.simulator.engine.key
        settings = replace(self.rules, selected=causes, ignored=(), profile=profile)
        found = faults_of(bench, check_rules(), settings) if failures else ()
        checked = [raised for raised in found if not raised.fault.crashed]
        for raised in (raised for raised in failures if not raised.fault.crashed):
            if cause := explanation(raised, checked):
                where = f"{cause.rule} on {cause.fault.entity.name or 'the scene'}"
                raised.fault.hint = f"`check` finds {where}: {cause.fault.hint}"
                raised.fault.explained_by = cause.rule
                if cause.rule == "bodies-overlap" or not raised.fault.shared_cause:
                    raised.fault.shared_cause = f"{cause.rule} on {cause.fault.entity.path}"
        return failures

    def with_trials(self, bench: "Bench", unread: list[Raised]) -> list[Raised]:
        """What could not be read, and the failures, which may only follow from that."""
        rules = trial_rules()
        failures = list(faults_of(bench, rules, self.rules))
        if not (self.rules.wants(LOAD) or bench.built.can_run):  # then no trial has run
            failures += faults_of(bench, rules, replace(self.rules, selected=(LOAD,), ignored=()))
            for raised in failures:
                raised.fault.incomplete = True
        faults = [*unread, *self.explained(bench, failures)]
        yields_to = {name: rule.yields_to for name, rule in (check_rules() | rules).items()}
        return list(with_causes(bench.scene, faults, yields_to, self.rules.severities))

    def perform(self, reading: Reading) -> Outcome:
        from rigidlint.simulation.bench import Bench

        outcome, unexamined = Outcome(), UnexaminedTally()
        scene = next(self.scenes(reading, outcome.offered))
        outcome.note(scene)
        outcome.file = result = survey(self.source, scene)
        engine = engine_for(scene, self.rules.engine)
        if engine in scene.native and engine in scene.readings:
            scene = scene.readings[engine]()
        bench = Bench(scene, engine)
        with bench.quiet(), closing(bench.simulator):
            faults = unread_faults(bench, check_rules(), self.rules)
            if scene.bodies or scene.colliders:
                faults = self.with_trials(bench, faults)
                simulator, result.engine = bench.simulator, engine.key
                result.rebuilt, result.left_out = simulator.is_rebuilt, simulator.left_out
                result.trials = list(bench.tried)
            elif result.status == "passed":
                result.status = "no-physics"
        if result.rebuilt:  # or else the engine has read it all
            unexamined.add(scene)
        result.unexamined = unexamined.lines()
        result.findings = list(findings_by_origin(scene, faults, self.rules.severities).values())
        self.illustrate(result, bench, "masses" if self.triangles else None)
        if result.view:
            from rigidlint.inspect.replay import replays_of

            result.view.replays = replays_of(bench, result.findings, self.triangles)
        return outcome


def simulate_sources(
    sources: Sequence[object],
    configs: Configs,
    runner: Runner,
    baseline: BaselineFiles,
    *,
    variants: dict[str, str],
    pictures: bool = False,
) -> Report:
    report, outcomes = Report(), list[Outcome]()
    judge = Judge(report, trial_rules(), baseline)

    def make_task(source: object, count: int) -> Task:
        config = configs.for_source(source)
        require_engine(config.rules.engine)
        rules = config.rules_among(trial_rules())
        return SimulateTask(
            source=source,
            rules=rules,
            packages=config.packages,
            variants=variants,
            triangles=triangle_budget(count) if pictures else 0,
        )

    runner = replace(runner, observers=(*runner.observers, outcomes.append))
    add_results(report, sources, make_task, runner, configs, surveys_first=True)
    if any(file.status != "unreadable" for file in report.files):
        require_offered(variants, [outcome.offered for outcome in outcomes])
    judge.settle_all(configs)
    return report
