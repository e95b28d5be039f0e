"""Random sites of every kind, as boxes only. The association model is fitted on them."""
