"""Definitions for package managers and MCP directories."""
