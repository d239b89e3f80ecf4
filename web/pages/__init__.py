"""The page. Each module is one section: its routes, and what its templates show."""
