"""The schema of a turn against the rules of OpenAI's strict structured output."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import pytest

import gpdial

Schema = dict[str, Any]
Columns = dict[str, list[str]]

SUPPORTED_KEYWORDS = {"type", "title", "description", "enum", "anyOf", "items", "maxItems", "minimum", "maximum"} | {
    "properties",
    "required",
    "additionalProperties",
}


def make_words(prefix: str, count: int) -> list[str]:
    return [prefix + "".join(chr(ord("a") + int(digit)) for digit in str(index)) for index in range(count)]


CATALOGUES: dict[str, Columns] = {
    "escapes": {'size (")': ['7"', '9"', '12"'], "label": ['the "big" one', "AC\\DC", "two\nlines"]},
    "many values": {f"tag{index}": make_words(f"{letter}x", 240) for index, letter in enumerate("pqrstu")},
    "long values": {f"tag{index}": make_words(letter * 300, 200) for index, letter in enumerate("pqr")},
    "one large slot": {"tag": make_words("x", 1200)},
}


def create_agent(
    directory: Path, columns: Columns, details: Columns | None = None, **domain_keys: object
) -> gpdial.Agent:
    cells = columns | (details or {})
    row_count = len(next(iter(cells.values())))
    with open(directory / "rows.csv", "w", newline="") as file:
        csv.writer(file).writerows(
            [["name", *cells], *zip(make_words("item", row_count), *cells.values(), strict=True)]
        )
    domain = {
        "type": "part",
        "catalogue": "rows.csv",
        "name": "name",
        "search": [*columns],
        "details": list(details or {}),
    }
    (directory / "config.yaml").write_text(json.dumps({"domain": domain | domain_keys, "outlook": {"dialogues": 0}}))
    return gpdial.Agent("handcrafted", config=directory / "config.yaml")


def walk_schemas(schema: Schema) -> Iterator[Schema]:
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]
    for child in children + ([schema["items"]] if "items" in schema else []):
        yield from walk_schemas(child)


def check_strict_rules(schema: Schema) -> None:
    nodes = list(walk_schemas(schema))
    for node in nodes:
        assert set(node) <= SUPPORTED_KEYWORDS
        if node.get("type") == "object":
            assert node["required"] == list(node["properties"])
            assert node["additionalProperties"] is False
        first_keys = [branch["required"][0] for branch in node.get("anyOf", []) if branch.get("type") == "object"]
        assert len(first_keys) == len(set(first_keys))
        if "enum" in node:
            assert 1 <= len(node["enum"]) <= 250
    literals = [literal for node in nodes for literal in node.get("enum", [])]
    property_names = [name for node in nodes for name in node.get("properties", {})]
    assert len(literals) <= 1000
    assert len("".join(literals + property_names)) <= 120_000
    assert not set("".join(literals)) & set('"\\\n\r\t')


def make_turn(slot: str, value: str | float, op: str = "=") -> dict[str, Any]:
    return {"acts": [{"act": "inform", "items": [{"slot": slot, "op": op, "value": value}], "score": 1}]}


def get_top_act(agent: gpdial.Agent, turn: dict[str, Any]) -> str:
    reply = agent.conversation(explain=True).hear_json(turn)
    assert reply.ignored == []
    return str(reply.explanation["heard"][0]["act"])


@pytest.mark.parametrize("kind", CATALOGUES)
def test_the_schema_obeys_strict_mode(kind: str, tmp_path: Path) -> None:
    check_strict_rules(create_agent(tmp_path, CATALOGUES[kind]).schema())


def test_the_schema_obeys_strict_mode_with_the_most_columns(tmp_path: Path) -> None:
    details = {name: ["a", "b"] for name in make_words("detail", 998)}
    check_strict_rules(create_agent(tmp_path, {"colour": ["red", "blue"]}, details).schema())


def test_literals_with_replaced_characters_name_the_original_slots_and_values(tmp_path: Path) -> None:
    agent = create_agent(tmp_path, CATALOGUES["escapes"])
    for literal, expected_act in [
        (("size (\uff02)", "9\uff02"), r'inform("size (\")"="9\"")'),
        (("label", "the \uff02big\uff02 one"), r'inform(label="the \"big\" one")'),
        (("label", "AC\uff3cDC"), r'inform(label="AC\\DC")'),
    ]:
        jsonschema.validate(make_turn(*literal), agent.schema())
        assert get_top_act(agent, make_turn(*literal)) == expected_act


def test_every_slot_takes_its_values_when_only_some_fit_in_enums(tmp_path: Path) -> None:
    agent = create_agent(tmp_path, CATALOGUES["many values"])
    for slot, values in CATALOGUES["many values"].items():
        for value in (values[-1], "dontcare"):
            jsonschema.validate(make_turn(slot, value), agent.schema())
            assert get_top_act(agent, make_turn(slot, value)) == f'inform({slot}="{value}")'


def test_a_numeric_slot_takes_a_bound(tmp_path: Path) -> None:
    agent = create_agent(tmp_path, {"price": ["10", "40", "90"]}, slots={"price": {"ranges": [20, 50]}})
    jsonschema.validate(make_turn("price", 55, "<"), agent.schema())
    assert get_top_act(agent, make_turn("price", 55, "<")) == "inform(price<55)"
