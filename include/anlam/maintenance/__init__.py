"""What operators do to a store besides running the DAGs: preview, check, roll back and prune."""
