"""Remembering, finding and waking."""
