"""The brief: what happened in a day or a period, as a file to send to others."""
