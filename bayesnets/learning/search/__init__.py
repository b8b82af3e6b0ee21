"""Finding the graph that the data supports."""
