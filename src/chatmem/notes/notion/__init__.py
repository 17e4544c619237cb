"""Pages in Notion."""
