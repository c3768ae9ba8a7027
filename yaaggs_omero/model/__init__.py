"""The two networks, and the folder that stores them."""
