"""Plain data and pure helpers. No I/O."""
