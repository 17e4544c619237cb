"""One reader per chat format: files in, records out."""
