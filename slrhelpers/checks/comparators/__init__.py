"""Pure functions that compare a parsed answer with the expected value."""
