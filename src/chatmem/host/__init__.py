"""This machine: paths, settings, locks and the embedded Postgres."""
