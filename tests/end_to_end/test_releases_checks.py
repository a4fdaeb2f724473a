"""The comparisons that hold a release can fail, and do so only for a real break."""

import pytest

from scripts.freezing import interface
from scripts.freezing.installation import full_commit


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
