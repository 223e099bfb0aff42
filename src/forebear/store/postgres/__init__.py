"""Workspaces in PostgreSQL. It needs the `server` extra."""
