"""What people have earned, and the files that pay them."""
