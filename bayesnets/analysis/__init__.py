"""Work on several models, or on a model and data."""
