"""Requests: politeness, robots.txt, proxies, certificates, and the reasons for a failure."""
