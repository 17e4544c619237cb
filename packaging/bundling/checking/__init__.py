"""What packaging/check does: using the built packages as a stranger would."""
