"""The team server: workspaces in PostgreSQL, behind any number of identical servers and workers."""
