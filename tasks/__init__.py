"""The durable queue: Huey's tasks and workers, on a storage that never forgets a running step."""
