"""The review desk: pages rendered on the server, which work without scripts."""
