"""The `reid` command, one module per subcommand."""
