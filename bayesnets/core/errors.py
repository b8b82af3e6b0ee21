"""The four errors. Each message says what was wrong, what is allowed and what to do."""


class BayesNetsError(ValueError):
    """The base of every error that bayesnets raises on purpose."""


class UnknownLabel(BayesNetsError):
    """A column, variable or state that the data or the model does not have."""


class ImpossibleEvidence(BayesNetsError):
    """Evidence to which the model gives probability zero."""


class TooLarge(BayesNetsError):
    """Work past a stated limit, refused before it starts."""


class InvalidInput(BayesNetsError):
    """Data, an argument or a file that cannot mean what the call needs."""
