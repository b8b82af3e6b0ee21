"""Tables in and out: the only place where a DataFrame becomes integer codes."""
