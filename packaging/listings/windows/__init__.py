"""The installer that winget runs."""
