"""The operations: ingest, search, read and export."""
