"""Each public name has a short, true signature, and a docstring whose example runs."""

import doctest
import re
from inspect import getdoc, signature

import pytest

import workflowsedu as wf
from docs.write_reference import public
from workflowsedu.model.cards import Card
from workflowsedu.model.part import Part
from workflowsedu.model.signatures import documented_arguments

HIDDEN = {"guessed", "method", "listed_by", "unknowns"}
PUBLIC = public()
each_name = pytest.mark.parametrize("name", PUBLIC)
each_signature = pytest.mark.parametrize("name", [n for n in PUBLIC if n != "ScenarioError"])


@each_name
def test_the_contract_comes_first_and_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    contract, _, example = getdoc(PUBLIC[name]).partition("\n\nExample:\n")
    assert contract.split("\n\n")[0].endswith(".")
    test = doctest.DocTestParser().get_doctest(example, {"wf": wf}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted
    assert not failed


@each_signature
def test_each_argument_is_documented(name):
    arguments = [each for each in signature(PUBLIC[name]).parameters if each != "self"]
    assert list(documented_arguments(getdoc(PUBLIC[name]))) == arguments


@each_signature
def test_the_signature_is_short(name):
    shown = str(signature(PUBLIC[name]))
    assert not re.search("Annotated|FieldInfo|<factory>|<function", shown)
    assert len(shown) <= 260 or name == "Platform"


@pytest.mark.parametrize("name", [n for n in wf.__all__ if n not in ("Platform", "ScenarioError")])
def test_the_signature_is_the_one_that_is_called(name):
    shown = PUBLIC[name]
    function = shown.__init__ if isinstance(shown, type) else shown
    function = getattr(function, "__wrapped__", function)
    bare = type(function)(function.__code__, {}, None, function.__defaults__, function.__closure__)
    bare.__kwdefaults__ = function.__kwdefaults__
    hidden = ("self", *HIDDEN, *["first"] * (shown is wf.ForEach))
    real = [each for each in signature(bare).parameters.values() if each.name not in hidden]
    for claimed, actual in zip(signature(shown).parameters.values(), real, strict=True):
        assert (claimed.name, claimed.kind) == (actual.name, actual.kind)
        assert claimed.default == actual.default or repr(actual.default) == "<factory>"


@pytest.mark.parametrize("kind", [wf.Platform, wf.Scenario, wf.Action, wf.Paginate])
def test_giving_the_defaults_shown_changes_nothing(kind):
    defaults = {name: each.default for name, each in signature(kind).parameters.items()}
    assert set(defaults) == set(kind.field_names()) - HIDDEN
    assert kind(**defaults) == kind()


def test_a_card_of_your_own_inherits_the_help(monkeypatch):
    monkeypatch.setattr(Part, "kinds", {})

    class Approve(Card):
        """Asks a manager."""

        hours: int = 1

    assert str(signature(Approve)) == "(hours=1, *, name='')"
    assert Approve.__doc__.startswith("Asks a manager.\n\nArgs:\n    name: The card's title.")


@pytest.mark.parametrize("name", [name for name in wf.__all__ if name in Part.kinds])
def test_what_the_playground_shows_has_no_python(name):
    assert not re.search(r"=|\(\)|\b(None|True|False)\b", getdoc(PUBLIC[name]).split("\n\n")[0])
