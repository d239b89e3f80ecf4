"""Changes to memory that wait for the owner, and the jobs that draft them from the notes."""
