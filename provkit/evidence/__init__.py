"""Two separate checks: is the quote in the source, and does the excerpt support the claim?"""
