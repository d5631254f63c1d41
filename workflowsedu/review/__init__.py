"""What can be said of flows without running them."""
