"""Times the pipeline beside its peers, every command, and the live nodes, in one run."""
