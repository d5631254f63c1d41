import json
from dataclasses import replace

from workflowsedu.labs.lessons import batches


def fates(view):
    return json.loads(view.screen.player.content)["sides"][0]["fates"]


def test_a_control_sends_a_new_picture():
    view = batches.lab.but().widget
    view.controls.inputs["batch_size"].value = 5
    assert fates(view) == {"done": 3, "failed": 1, "never started": 1}


def test_a_combination_that_makes_no_sense_gets_a_sentence_until_it_is_mended():
    view = batches.lab.but().widget
    view.controls.inputs["ignore_errors"].value = True
    assert "Tick For Each as well." in view.screen.message.value
    view.controls.inputs["for_each"].value = True
    assert view.screen.message.value == ""
    assert fates(view) == {"done": 9, "failed": 1}


def test_a_control_with_no_effect_is_greyed_out():
    inputs = batches.lab.but().widget.controls.inputs
    assert inputs["concurrency"].disabled
    inputs["for_each"].value = True
    assert not inputs["concurrency"].disabled


def test_the_facts_are_listed_on_request_with_their_sources():
    *_, drawers = batches.lab.but().widget.children
    assert drawers.children[0].value == ""
    drawers.selected_index = 0
    assert (
        'href="https://developer.okta.com/docs/concepts/event-hooks/"' in drawers.children[0].value
    )


def test_a_lab_with_a_button_waits_for_it():
    view = replace(batches.lab, button="Go").widget
    view.controls.inputs["batch_size"].value = 3
    assert "Press “Go”" in view.screen.message.value
    view.button.click()
    assert (fates(view), view.screen.message.value) == ({"done": 3}, "")


def test_a_sweep_follows_the_other_controls_while_its_drawer_is_open():
    view = replace(batches.lab, sweeps=("failing_event", "never started")).widget
    view.screen.accordion.selected_index = 0
    view.controls.inputs["batch_size"].value = 3
    (rows,) = json.loads(view.screen.accordion.children[0].still.content)["datasets"].values()
    assert [row["mean"] for row in json.loads(rows)][:4] == [0, 2, 1, 0]
