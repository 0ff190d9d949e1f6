"""The chaos run in short, and proof that each of its checks can fail."""

import asyncio
import json
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace

import pytest

from bench.chaos.checker import check
from bench.chaos.evidence import AUDIT, DEAD_LETTERS, DECISIONS, Evidence
from bench.chaos.faults import STAGES
from bench.chaos.run import Plan, run
from bench.chaos.site import ROOT
from bench.chaos.workload import MIX, workload

pytestmark = pytest.mark.timeout(900)

SHORT = Plan(
    seed=1,
    events=600,
    faults=("kill-with-work-in-hand", "kill-audit", "restart-kafka", "restart-redis"),
    workers=(STAGES[:3], STAGES[3:]),
    replays=2,
    settle_seconds=300,
    limit_seconds=800,
)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return asyncio.run(run(SHORT, tmp_path_factory.mktemp("chaos")))


def test_every_promise_is_kept_under_faults(result):
    assert {name: wrong for name, wrong in result.findings.items() if wrong} == {}
    assert {"the_audit_verifies", "replays_are_identical"} <= result.findings.keys()
    assert result.verdicts


async def test_committing_before_the_work_is_done_is_found_to_lose_events(tmp_path):
    broken = {"program": "tests.chaos.commits_early", "faults": ["kill-with-work-in-hand"], "workers": [STAGES]}
    findings = (await run(replace(SHORT, events=300, replays=0, **broken), tmp_path)).findings
    assert findings["it_settles"] == []
    assert any("has no decision" in each for each in findings["nothing_is_lost"])


def republish(seen, id, **changes):
    last = next(each for each in reversed(seen.topics[DECISIONS]) if each.key == id)
    seen.topics[DECISIONS].append(replace(last, value=json.dumps(last.json | changes).encode()))


def plain(result):
    return result.sent.not_needing_model[0].request_id


def drop(records, key):
    records[:] = [each for each in records if each.key != key]


def lose_a_dead_letter(result, seen):
    drop(seen.topics[DEAD_LETTERS], seen.topics[DEAD_LETTERS][0].key)


def publish_a_different_copy(result, seen):
    republish(seen, plain(result), warnings=["another"])


def lose_a_stored_record(result, seen):
    seen.tables["audit_records"].pop()


def leave_a_row_in_the_outbox(result, seen):
    seen.tables["outbox"].append({"id": 1})


def publish_a_lower_revision_last(result, seen):
    republish(seen, next(id for id, each in result.seen.current.items() if each["revision"] > 1), revision=1)


def let_other_content_revise(result, seen):
    republish(seen, plain(result), revision=99, order_id="PO-other")


def count_an_order_twice(result, seen):
    next(row for row in seen.tables["suppliers"] if "orders" in row["profile"])["profile"]["orders"] += 1


def wait_for_the_model(result, seen):
    decisions = seen.topics[DECISIONS]
    decisions[:] = [replace(each, time=2**60) if each.key == plain(result) else each for each in decisions]


def leave_an_order_held(result, seen):
    held = {"rule": "SUPPLIER_HELD", "message": "", "evidence": {"review": "settled"}}
    republish(seen, plain(result), revision=99, decision="REVIEW", decided_by="system", reasons=[held])


def approve_after_a_failed_model(result, seen):
    id = result.sent.needing_model[0].request_id
    republish(seen, id, revision=99, decision="APPROVE", decided_by="system", model="failed")


def miss_the_list_change(result, seen):
    name = result.sent.listed_later[0]["name"]
    orders = (each for each in result.sent.stream if each.kind == "order" and each.event["supplier"]["name"] == name)
    republish(seen, next(orders).request_id, revision=99, decision="APPROVE")


def lose_a_verdict(result, seen):
    records = seen.topics[AUDIT]
    drop(records, next(each.key for each in records if each.json["body"]["run_id"] == result.verdicts[0]))


@pytest.mark.parametrize(
    ("harm", "name"),
    [
        (lose_a_dead_letter, "nothing_is_lost"),
        (publish_a_different_copy, "copies_are_identical"),
        (lose_a_stored_record, "the_store_holds_each_once"),
        (leave_a_row_in_the_outbox, "the_store_holds_each_once"),
        (publish_a_lower_revision_last, "the_highest_revision_is_last"),
        (let_other_content_revise, "repeats_change_nothing"),
        (count_an_order_twice, "history_counts_each_once"),
        (wait_for_the_model, "the_model_delays_only_its_own"),
        (leave_an_order_held, "holds_match_standing"),
        (approve_after_a_failed_model, "no_fault_approves"),
        (miss_the_list_change, "the_list_change_reaches_all"),
        (lose_a_verdict, "verdicts_are_answered"),
    ],
)
def test_each_check_fails_on_harmed_evidence(result, harm, name):
    seen = Evidence({topic: list(all) for topic, all in result.seen.topics.items()}, deepcopy(result.seen.tables))
    harm(result, seen)
    assert check(result.sent, result.verdicts, seen)[name]


def test_a_seed_gives_one_workload_with_every_kind_of_event():
    sent = workload(7, 1000)
    assert sent == workload(7, 1000) != workload(8, 1000)
    assert (len(sent.messages), {each.kind for each in sent.messages}) == (1000, set(MIX))


def test_the_checker_imports_nothing_of_vetline():
    code = "import sys, bench.chaos.checker; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert not {"rules", "pipeline", "adapters", "streams", "vetline"} & set(loaded.split())
