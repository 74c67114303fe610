"""Clustering tables of numbers."""
