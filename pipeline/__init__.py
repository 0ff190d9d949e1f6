"""Events, review state, the graph, its nodes and the use cases."""
