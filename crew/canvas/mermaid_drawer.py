"""Draws one Mermaid diagram, with no network. A script, run by crew/base/isolation.py."""

import base64
import json
import signal
import sys

import mermaidx

# A browser falls back to another font for Vietnamese letters, and the picture's renderer does not.
_BUNDLED_FONT = {"fontFamily": "DejaVu Sans", "themeVariables": {"fontFamily": "DejaVu Sans"}}


def draw(source: str) -> dict[str, str]:
    try:
        diagram = mermaidx.render(source)
        svg = diagram.svg()
    except RuntimeError as error:
        return {"fault": str(error).removeprefix("Mermaid rendering failed: ")[:1000]}
    try:
        png = mermaidx.render(source, config=_BUNDLED_FONT).png(scale=2, background="white")
    except Exception:  # The picture is only for Telegram, which then gets the source.
        png = b""
    return {"svg": svg, "png": base64.b64encode(png).decode()}


if __name__ == "__main__":
    signal.alarm(120)  # In case the server is killed meanwhile.
    json.dump(draw(json.load(sys.stdin)), sys.stdout)
