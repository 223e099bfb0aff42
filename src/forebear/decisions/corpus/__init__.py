"""The method corpus: what is kept, how it is searched, and which methods exist for a problem."""
