"""Every hand-off between stages, each declared once: its name, its tables and what is expected of them."""
