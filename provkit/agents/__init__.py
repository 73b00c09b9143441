"""Research and writing. Here is what every agent shares: the loop, its budget, and citing by code."""
