"""Values that every layer shares: variables, models, priors and errors."""
