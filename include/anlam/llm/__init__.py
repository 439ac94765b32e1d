"""Paying once: the ledger, the budget and the stored answers. `tasks` is what is asked, `providers` who answers."""
