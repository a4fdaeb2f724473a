"""The comparisons that hold a release can fail, and do so only for a real break."""

import pytest

from scripts.freezing import interface, names
from scripts.freezing.installation import full_commit


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("function(a, b=1)", "function(a, b=1, c=2, *, d=3)", ""),
        ("function(a, *, b)", "function(a=0, b=1)", ""),
        ("function(a, /)", "function(renamed)", ""),
        ("method(a)", "function(a)", ""),
        ("function(a, b)", "function(a)", "lost `b`"),
        ("function(a, b)", "function(b, a)", "moved `a`, moved `b`"),
        ("function(a, b)", "function(a, *, b)", "moved `b`"),
        ("function(a)", "function(a, /)", "lost `a`"),
        ("class(a, b=1)", "class(a, c=0, b=1)", "moved `b`"),
        ("function(a=1)", "function(a)", "now needs `a`"),
        ("function(a)", "function(a, *, b)", "now needs `b`"),
        ("function(a=1)", "function(a=2)", "changed the default of `a`"),
        ("function(*a, **b)", "function(*a)", "no longer takes `**b`"),
        ("function(*a)", "function(b=1, *a)", "no longer takes `*a`"),
        ("function(a)", "async function(a)", "another kind"),
        ("function(a)", "method(a)", "another kind"),
        ("value", "method()", "must now be called"),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(old, new, fault):
    found = names.incompatibility(old, new)
    assert fault in found if fault else not found


def test_every_missing_name_is_listed_at_once():
    kept = {"json:loads": "value", "json:JSONDecoder.strict": "value"}
    lost = ["json:absent", "json:JSONDecoder.absent", "no_such_module", "no_such_module:name"]
    faults = names.breaks(kept | dict.fromkeys(lost, "value"))
    assert [fault.split()[0] for fault in faults] == lost


def test_a_lost_key_a_changed_type_and_a_new_demand_are_breaks():
    old = interface.keys({"hits": [{"ref": "d1", "at": 1, "by": None}]})
    assert interface.losses(old, interface.keys({"hits": [{"at": "now", "by": "a", "b": 1}]})) == [
        "$.hits[].at was number, and is string",
        "$.hits[].ref is gone",
    ]
    old = {"send": "tool", "send to": "string"}
    new = old | {"send to": "required string", "send why": "required string", "send cc": "string"}
    assert interface.losses(old, new | {"ring": "tool", "ring who": "required string"}) == [
        "send to was string, and is required string",
        "send why is new and required",
    ]


def test_a_commit_that_the_clone_lacks_is_named_with_the_remedy():
    with pytest.raises(LookupError, match=r"1234567 is not in this clone.*--unshallow"):
        full_commit("1234567")
