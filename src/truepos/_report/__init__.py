"""Results as text, plots and pages. Each renderer loads its libraries only when imported."""
