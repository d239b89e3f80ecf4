"""The built-in tools that need nothing of the engine. The others are beside their features."""
