"""Weak slices: half of the rows suggest rules, and the other half confirms and measures them."""
