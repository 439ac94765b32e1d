"""The DAGs, shipped in the wheel as a package so that they can be found once installed."""
