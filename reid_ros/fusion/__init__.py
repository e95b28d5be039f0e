"""From cameras' reports to one list of vehicles."""
