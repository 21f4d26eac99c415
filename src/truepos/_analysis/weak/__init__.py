"""Weak slices: some of the rows suggest rules, and the others confirm and measure them."""
