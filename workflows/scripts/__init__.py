"""Python that chains tool calls. It is paused at each one, and its snapshot stored."""
