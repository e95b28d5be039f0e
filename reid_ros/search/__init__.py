"""`reid search`: finds a photographed vehicle among pictures, or in a finished run."""
