"""Operators, triggers, alerts, UI pages and the embedded runner."""
