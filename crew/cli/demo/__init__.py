"""crew demo: a scripted model on the real queue, tools and gate, in a scratch home."""

from crew.cli.demo.tour import demo

__all__ = ["demo"]
