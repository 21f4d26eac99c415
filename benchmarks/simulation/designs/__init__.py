"""A module for each topic. The runner finds every module here, and takes its `DESIGNS`."""
