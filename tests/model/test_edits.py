import pytest

import workflowsedu as wf
from workflowsedu.model import edits
from workflowsedu.model.positions import at

A, B, C = wf.Action("A"), wf.Action("B"), wf.Action("C")
FAILS = wf.Action("Fails", fails_on={2: 500})


def with_cards(*cards, trigger=None):
    flow = wf.Flow("Main", trigger or wf.OktaEvent(), cards)
    return wf.Scenario([flow], traffic=[wf.EventHook("Main", wf.Burst(3))])


def card(*position):
    return ("flows", 0, "cards", *position)


def fates(scenario):
    return wf.simulate(scenario).items["fate"].tolist()


def test_every_position_of_a_walk_leads_to_its_card_and_sorts_in_reading_order():
    scenario = with_cards(wf.If(wf.Chance(0.5), [A], [wf.IfError([B], [C])]), wf.Return())
    found = dict(scenario.flows[0].walk())
    assert list(found) == sorted(found)
    for position, each in found.items():
        assert at(scenario, edits.card_address(scenario, "Main", position)) is each


def test_cards_are_inserted_moved_and_changed_inside_branches():
    scenario = edits.insert(with_cards(A, wf.IfError()), card(1, 1, 0), B, C)
    assert scenario == with_cards(A, wf.IfError([], [B, C]))
    scenario = edits.move(scenario, card(0), to=card(0, 1, 1))
    assert scenario == with_cards(wf.IfError([], [B, A, C]))
    scenario = edits.change(scenario, card(0, 1, 2), retries=2)
    assert scenario == with_cards(wf.IfError([], [B, A, C.but(retries=2)]))


def test_moved_cards_become_a_new_helper():
    moved = edits.move_into_helper(
        with_cards(wf.IfError([A, B, C])), card(0, 0, 1), 2, wf.CallFlow("Rest")
    )
    assert moved.flows == (
        *with_cards(wf.IfError([A, wf.CallFlow("Rest")])).flows,
        wf.Flow("Rest", wf.Helper(), [B, C]),
    )


@pytest.mark.parametrize(("start", "n"), [(0, 1), (0, 2), (1, 2), (0, 3), (2, 1)])
def test_a_call_that_waits_keeps_the_fates(start, n):
    scenario = with_cards(A, FAILS, B)
    assert fates(edits.move_into_helper(scenario, card(start), n, wf.CallFlow("Rest"))) == fates(
        scenario
    )
    assert fates(scenario) == ["done", "failed", "never started"]


def test_an_async_helper_keeps_an_error_from_the_rest_of_the_batch():
    moved = edits.move_into_helper(with_cards(A, FAILS, B), card(1), 2, wf.CallFlowAsync("Rest"))
    assert fates(moved) == ["done", "failed", "done"]


def test_a_helper_under_for_each_reaches_the_whole_batch():
    scenario = with_cards(A, B, trigger=wf.OktaEvent("list"))
    assert fates(scenario) == ["done", "skipped", "skipped"]
    assert fates(edits.move_into_helper(scenario, card(0), 2, wf.ForEach("One"))) == ["done"] * 3


@pytest.mark.parametrize(
    ("edit", "arguments", "message"),
    [
        (edits.insert, (card(3), C), "from index 3"),
        (edits.move_into_helper, (card(0), 1, C), "Action runs no helper"),
        (edits.move_into_helper, (card(0), 1, wf.CallFlow("Main")), "“Main” is taken"),
        (edits.card_address, ("Mian", (0,)), "no flow “Mian”"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(edit, arguments, message):
    with pytest.raises(wf.ScenarioError, match=message):
        edit(with_cards(A, B), *arguments)
