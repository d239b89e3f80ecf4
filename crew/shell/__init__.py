"""Running commands: their environment, their sandbox, and the keeper that outlives the server."""
