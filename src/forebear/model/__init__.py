"""Values, policy and errors. Nothing here does I/O."""
