"""Other tools, run for comparison. Each is installed by hand, outside the project."""
