"""From claims to a release and out again: the dictionary filter, the merge, review, the data card and exports."""
