"""The daemon: its life cycle, MCP tools and JSON API."""
