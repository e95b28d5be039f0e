"""The recipes of Katsaros et al.: a coarse ranking, reranked by windshields."""
