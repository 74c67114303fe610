"""Clustering points: k-means, AMS, choosing K and PSO-ACO."""
