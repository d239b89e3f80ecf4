from hypothesis import given
from hypothesis import strategies as st

from crew.models.protocols.schemas import acceptable

TEXT = {"type": "string"}


def test_choices_at_the_top_become_one_object_that_allows_each():
    by_id = {"properties": {"id": TEXT, "how": {"const": "id"}}, "required": ["id", "how"]}
    by_url = {"properties": {"url": TEXT, "how": {"const": "url"}}, "required": ["url", "how"]}
    sent = acceptable({"anyOf": [by_id, {"$ref": "#/$defs/url"}], "$defs": {"url": by_url}})
    how = {"anyOf": [{"const": "id"}, {"const": "url"}]}
    assert sent["properties"] == {"id": TEXT, "url": TEXT, "how": how}
    assert (sent["type"], sent["required"], "anyOf" in sent) == ("object", ["how"], False)


def test_every_array_has_items_and_a_property_may_have_a_keywords_name():
    bare = {"type": ["array", "null"]}
    nested = {"type": "array", "items": {"anyOf": [bare]}}
    schema = {"properties": {"items": nested, "required": TEXT}, "required": ["required", "gone"]}
    sent = acceptable(schema)
    assert sent["properties"]["items"]["items"]["anyOf"][0]["items"]
    assert (sent["properties"]["required"], sent["required"]) == (TEXT, ["required"])
    assert "items" not in bare


KEYS = st.sampled_from(
    ["type", "properties", "required", "anyOf", "allOf", "items", "$ref", "$defs", "a"]
)
LEAVES = st.sampled_from([None, True, 1, "a", "array", "#", "#/$defs/a"])
ANY = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=15
)


@given(st.dictionaries(KEYS, ANY))
def test_whatever_a_server_lists_becomes_an_object(schema):
    sent = acceptable(schema)
    assert sent["type"] == "object" and not sent.keys() & {"anyOf", "allOf", "$ref"}


def test_a_count_too_large_for_a_grammar_is_left_out():
    sent = acceptable({"properties": {"a": {"maxLength": 200_000}, "b": {"maxLength": 80}}})
    assert sent["properties"] == {"a": {}, "b": {"maxLength": 80}}
