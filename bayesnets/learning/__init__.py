"""Tables and graphs from counts."""
