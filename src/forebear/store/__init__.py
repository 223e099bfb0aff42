"""The seam to stored files: where they are, reading them, and the one way to write them."""
