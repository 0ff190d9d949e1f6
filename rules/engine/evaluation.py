"""Running a rule set over one review's facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from rules.engine.conditions import compile_test
from rules.engine.fields import FIELDS, Facts, Stage
from rules.engine.hits import PENALTIES, WAIVABLE_PENALTY, Hit
from rules.engine.language import Action, EventType, Rule, RuleSet
from rules.finding import Finding
from rules.related.identifiers import mask

_PRIVATE = ("bank_account", "license_no")  # a person's licence number is their ID number


@dataclass
class Evaluation:
    hits: list[Hit] = field(default_factory=list)
    shadow: list[Hit] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)


class CompiledRule:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.test = compile_test(rule)
        self._comparisons = list(rule.comparisons())
        self._findings = list(
            dict.fromkeys(c.fact for c in self._comparisons if c.named_set or FIELDS[str(c.field)].kind == "findings")
        )

    def hits(self, facts: Facts) -> Iterator[Hit]:
        """For a rule that fired: a hit for each finding, and one more if it would fire without them."""
        findings: list[Finding] = [each for name in self._findings for each in facts.values.get(name, ())]
        for finding in findings:
            action = "REVIEW" if self.rule.action == "REJECT" and not finding.certain else self.rule.action
            yield self._hit(action, facts, finding.message, finding.evidence, finding.key)
        if not findings or self.test(replace(facts, values=facts.values | dict.fromkeys(self._findings, ()))):
            yield self._plain_hit(facts)

    def _plain_hit(self, facts: Facts) -> Hit:
        compared = [each for each in self._comparisons if each.fact not in self._findings]
        evidence = {str(each.field): _evidence(each.fact, facts.values.get(each.fact)) for each in compared}
        case = ""
        for behind in (facts.behind[each.fact] for each in compared if each.fact in facts.behind):
            evidence |= behind.evidence
            case = behind.key or case
        words = ", ".join(f"{c.field} {c.operator} {'' if c.value is None else c.value}".strip() for c in compared)
        return self._hit(self.rule.action, facts, words or self.rule.id, evidence, case)

    def _hit(self, action: Action, facts: Facts, words: str, evidence: dict[str, Any], case: str) -> Hit:
        rule = self.rule
        usual = WAIVABLE_PENALTY if rule.waivable else PENALTIES[action]
        penalty = rule.penalty if rule.penalty is not None and action == rule.action else usual
        return Hit(
            rule=rule.id,
            action=action,
            message=self._message(facts, evidence | {"finding": words}) or words,
            evidence=evidence,
            type=rule.type,
            case=case,
            penalty=penalty,
            waivable=rule.waivable,
        )

    def _message(self, facts: Facts, evidence: dict[str, Any]) -> str:
        known = evidence | {"value": self._comparisons[-1].value} | facts.values
        known |= {str(each.field): facts.values.get(each.fact) for each in self._comparisons if each.window}
        return re.sub(r"\{(\w+)\}", lambda name: _shown(name[1], known.get(name[1], name[0])), self.rule.message)


class Engine:
    def __init__(self, rule_set: RuleSet) -> None:
        self.rule_set = rule_set
        self.rules = [rule for rule in rule_set.rules if rule.enabled]
        self.windows = sorted({each.window for rule in self.rules for each in rule.comparisons() if each.window})
        self.reads = {each.fact for rule in self.rules if not rule.shadow for each in rule.comparisons()}
        self._plan: dict[tuple[Stage, EventType], list[CompiledRule]] = {}
        for rule in self.rules:
            for event_type in dict.fromkeys(rule.applies_to):
                self._plan.setdefault((rule.runs_at, event_type), []).append(CompiledRule(rule))

    def evaluate(self, stage: Stage, event_type: EventType, facts: Facts) -> Evaluation:
        result = Evaluation()
        for compiled in self._plan.get((stage, event_type), ()):
            fired = compiled.test(facts)
            if fired:
                (result.shadow if compiled.rule.shadow else result.hits).extend(compiled.hits(facts))
            elif fired is None and not compiled.rule.shadow:
                result.not_run.append(compiled.rule.id)
        return result


def _evidence(name: str, value: Any) -> Any:
    if name in _PRIVATE and value:
        return mask(value)
    return f"{value:f}" if isinstance(value, Decimal) else value


def _shown(name: str, value: Any) -> str:
    if type(value) in (int, float, Decimal):
        return f"{value:,.2f}".removesuffix(".00")
    return "" if value is None or isinstance(value, tuple) else str(_evidence(name, value))
