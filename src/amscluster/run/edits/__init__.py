"""The user's corrections to a run."""
