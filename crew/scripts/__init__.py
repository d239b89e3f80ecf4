"""Scripts that chain tools. They run on pydantic-monty, which has no way out but its host."""
