"""Running the embedded FalkorDB, and talking to it or to an external one."""
