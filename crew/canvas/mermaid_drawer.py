"""Draws one Mermaid diagram, with no network. A script, run by crew/base/isolation.py."""

import base64
import json
import signal
import sys

import mermaidx

# Mermaid's own colours for a chart begin with one that is nearly white.
_PALETTE = "#2f6fdb,#d9600b,#2a8f4f,#c2368f,#7a52c7,#0e8a99,#a37a00,#d03535,#66707d,#8a5a3c"
_COLOURS = {"xyChart": {"plotColorPalette": _PALETTE}}
_LINES_OVER_BARS = ".plot rect { fill-opacity: 0.45; } .plot path { stroke-width: 3px; }"
_FOR_PAGE = {"themeVariables": _COLOURS, "themeCSS": _LINES_OVER_BARS}
# A browser falls back to another font for Vietnamese letters, and the picture's renderer does not.
_FONT = {"fontFamily": "DejaVu Sans"}
_FOR_PICTURE = {**_FOR_PAGE, **_FONT, "themeVariables": {**_FONT, **_COLOURS}}


def draw(source: str) -> dict[str, str]:
    try:
        diagram = mermaidx.render(source, config=_FOR_PAGE)
        svg = diagram.svg()
    except RuntimeError as error:
        return {"fault": str(error).removeprefix("Mermaid rendering failed: ")[:1000]}
    try:
        png = mermaidx.render(source, config=_FOR_PICTURE).png(scale=2, background="white")
    except Exception:  # The picture is only for Telegram, which then gets the source.
        png = b""
    return {"svg": svg, "png": base64.b64encode(png).decode()}


if __name__ == "__main__":
    signal.alarm(120)  # In case the server is killed meanwhile.
    json.dump(draw(json.load(sys.stdin)), sys.stdout)
