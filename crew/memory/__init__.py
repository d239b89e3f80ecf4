"""Memory: Markdown files that the owner can edit, and an index that is rebuilt from them."""
