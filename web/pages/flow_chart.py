"""A flow's roles laid out for drawing: each a row below the roles whose artifacts it watches."""

from dataclasses import dataclass

from crew.flows.definition import INPUTS
from workflows.flows.board import Board

WIDTH, HEIGHT, GAP, MARGIN = 216, 48, 26, 34
_LOOKS = {"making": "running", "passed": "done", "review": "human_review", "rejected": "queued"}


@dataclass
class Node:
    name: str
    kind: str
    version: int
    status: str
    row: int
    x: int = 0
    y: int = 0


class FlowChart:
    def __init__(self, board: Board) -> None:
        self._roles = board.definition.roles
        self.nodes: dict[str, Node] = {}  # By the kind that each makes.
        for name in board.order:
            role = self._roles[name]
            row = max((self.nodes[k].row + 1 for k in role.watches if k != INPUTS), default=0)
            artifact = board.latest(role.makes)
            status = _LOOKS.get(artifact.status, artifact.status) if artifact else "queued"
            if board.run.ended and status in ("running", "checking"):
                status = "cancelled"
            version = artifact.version if artifact else 0
            self.nodes[role.makes] = Node(name, role.makes, version, status, row)
        count = max(node.row for node in self.nodes.values()) + 1
        rows = [[node for node in self.nodes.values() if node.row == n] for n in range(count)]
        self.width = max(map(len, rows)) * (WIDTH + GAP) - GAP + 2 * MARGIN
        self.height = count * (HEIGHT + GAP) - GAP + 2
        for in_row in rows:
            left = (self.width - len(in_row) * (WIDTH + GAP) + GAP) // 2
            for place, node in enumerate(in_row):
                node.x, node.y = left + place * (WIDTH + GAP), node.row * (HEIGHT + GAP) + 1

    def arrows(self) -> list[tuple[str, str]]:
        """Each as its class and its path. One that others imply is left out."""
        found = []
        for role in self._roles.values():
            node, watched = self.nodes[role.makes], [k for k in role.watches if k != INPUTS]
            implied = {kind for each in watched for kind in self._upstream(each)}
            for source in (self.nodes[kind] for kind in watched if kind not in implied):
                (x1, y1), (x2, y2) = (source.x, source.y + HEIGHT), (node.x, node.y - 3)
                x1, x2, bend = x1 + WIDTH // 2, x2 + WIDTH // 2, y2 - GAP // 2
                found.append(("watches", f"M{x1} {y1}C{x1} {bend} {x2} {bend} {x2} {y2}"))
            for kind in {check.revise for check in role.checks} - {role.makes}:
                if target := self.nodes.get(kind or ""):
                    (x1, y1), (x2, y2) = ((n.x + WIDTH, n.y + HEIGHT // 2) for n in (node, target))
                    out = max(x1, x2) + MARGIN + 6
                    found.append(("revise", f"M{x1} {y1}C{out} {y1} {out} {y2} {x2 + 3} {y2}"))
        return found

    def _upstream(self, kind: str) -> set[str]:
        found: set[str] = set()
        pending = [kind]
        while pending:
            watched = set(self._roles[self.nodes[pending.pop()].name].watches) - {INPUTS}
            pending += watched - found
            found |= watched
        return found
