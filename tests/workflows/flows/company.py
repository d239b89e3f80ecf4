"""A stand-in software company. Its engineer's first code has a bug."""

import json

from tests.support.model import text_of
from tests.workflows.flows.helpers import answer

PRD = {
    "goals": ["Add tips"],
    "user_stories": ["As a diner, I want the total"],
    "requirements": [
        {"id": "R1", "priority": "P0", "text": "100 at 15% is 115"},
        {"id": "R2", "priority": "P2", "text": "Colours"},
    ],
    "open_points": [],
}
DESIGN = {
    "approach": "One function and a command line.",
    "file_list": ["tips.py", "main.py"],
    "interfaces": "classDiagram\n  class tips {\n    +total(bill, percent) float\n  }",
    "call_flow": "sequenceDiagram\n  main->>tips: total(100, 15)",
}
TASKS = [
    {"title": "The sum", "files": ["tips.py"], "requirement_ids": ["R1"]},
    {"title": "The command line", "files": ["main.py"], "requirement_ids": []},
]
BUGGY = "def total(bill, percent):\n    return bill + percent / 100\n"
MENDED = "def total(bill, percent):\n    return bill + bill * percent / 100\n"
TEST = """import unittest
from tips import total

class Total(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(100, 15), 115)
"""


def engineer(mends=True):
    def move(exchange):
        prompt = text_of(exchange.body["messages"][1])
        task = json.loads(prompt.partition("answer for now\n")[2].partition("\n")[0])
        code = MENDED if mends and "AssertionError: 100.15 != 115" in prompt else BUGGY
        content = code if task["files"] == ["tips.py"] else "from tips import total\n"
        answer(files=[{"path": task["files"][0], "content": content}], self_review="Ok.")(exchange)

    return move


def hire(model):
    model.script("the critic of", answer(reasons=[], passed=True))
    model.script("the product_manager", answer(**PRD))
    model.script("the architect", answer(**DESIGN))
    model.script("the project_manager", answer(tasks=TASKS))
    model.script("the engineer", engineer())
    model.script("the qa", answer(files=[{"path": "tests/test_tips.py", "content": TEST}]))
