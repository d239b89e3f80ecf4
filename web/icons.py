"""Line icons on a 20 by 20 grid. They are inline, since the page's policy forbids a sprite file."""

_PATHS = {
    "chat": "M3 4h14v10H9l-4 3v-3H3z",
    "approvals": "M10 2l7 3v5c0 4-3 7-7 8-4-1-7-4-7-8V5zM7 10l2 2 4-4",
    "queue": "M3 5h14M3 10h14M3 15h8",
    "jobs": "M3 10a7 7 0 1014 0 7 7 0 10-14 0M10 6v4l3 2",
    "flows": "M7 2h6v4H7zM2 14h6v4H2zM12 14h6v4h-6zM10 6v4M5 14v-4h10v4",
    "memory": "M10 5C8 3 5 3 2 4v12c3-1 6-1 8 1 2-2 5-2 8-1V4c-3-1-6-1-8 1zM10 5v12",
    "runs": "M3 5h6M7 10h7M11 15h6",
    "crew": "M5 7a3 3 0 106 0 3 3 0 10-6 0M2 17c0-6 12-6 12 0M14 5c2 1 2 4 0 5M16 13c2 1 2 2 2 4",
    "costs": "M4 17v-6M10 17V4M16 17V8",
    "connections": "M7 2v4M13 2v4M5 6h10v3a5 5 0 01-10 0zM10 14v4",
    "menu": "M3 5h14M3 10h14M3 15h14",
    "more": "M4 10h.5M9.75 10h.5M15.5 10h.5",
    "plus": "M10 4v12M4 10h12",
    "up": "M10 16V4M5 9l5-5 5 5",
    "down": "M10 4v12M5 11l5 5 5-5",
    "close": "M5 5l10 10M15 5L5 15",
    "stop": "M6 6h8v8H6z",
    "copy": "M7 7h10v10H7zM13 4V3H3v10h1",
    "file": "M5 2h6l4 4v12H5zM11 2v4h4",
    "attach": "M14 6v7a4 4 0 01-8 0V5a2.5 2.5 0 015 0v8a1 1 0 01-2 0V7",
    "tool": "M4 6l4 4-4 4M10 15h6",
    "delegate": "M4 4v4a4 4 0 004 4h8M12 8l4 4-4 4",
}


def icon(name: str) -> str:
    return (
        f'<svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d="{_PATHS[name]}"/></svg>'
    )
