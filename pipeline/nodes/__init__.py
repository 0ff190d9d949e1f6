"""The nodes of the graph. Each gathers its inputs for a batch, then runs a pure function."""
