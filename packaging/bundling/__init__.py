"""Self-contained packages, and the repositories that serve them."""
