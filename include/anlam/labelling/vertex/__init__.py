"""Gemini batch jobs on Vertex AI."""
