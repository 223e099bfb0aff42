"""Cases, gates, outcomes and proof, for agents that propose actions."""
