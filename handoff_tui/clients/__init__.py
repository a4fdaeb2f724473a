"""The coding clients, each in a folder of its own, behind one interface."""
