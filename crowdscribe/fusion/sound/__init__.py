"""What a clip's audio says about its answers."""
