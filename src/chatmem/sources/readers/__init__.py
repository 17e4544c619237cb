"""One reader for each client's format. A longer one has companions that share its name."""
