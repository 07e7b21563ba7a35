"""The live process: sockets, and a room in memory for each event that has any."""
