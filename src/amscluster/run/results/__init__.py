"""What is worked out from a run for people to read: tables, trends and the overview."""
