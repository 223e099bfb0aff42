"""The seam to search: words, vectors, and what is near what."""
