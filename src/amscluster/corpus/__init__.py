"""Reading users' files as documents or as tables of numbers."""
