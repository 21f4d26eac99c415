"""The simulation behind coverage.py."""
