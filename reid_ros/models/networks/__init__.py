"""One module per architecture. Each defines `Network`, built from a model card's options."""
