"""What the tour says will happen."""

from workflowsedu.labs.lessons.tour import lab


def test_the_test_passes_and_monday_misses_seven():
    test, monday = lab.runs({}).values()
    assert test.fates() == {"done": 1}
    assert monday.fates() == {"done": 5, "failed": 1, "never started": 6}


def test_the_sixth_joiner_is_the_first_to_be_missed():
    assert lab.run(joiners=5).fates() == {"done": 5}
    assert lab.run(joiners=6).fates() == {"done": 5, "failed": 1}
