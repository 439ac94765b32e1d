"""Terms from documents, by rule."""
