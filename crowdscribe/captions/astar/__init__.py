"""The A* paper's methods of captioning."""
