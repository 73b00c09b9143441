"""The records that every other part shares. Only `claim` and `frames` import anything heavy."""
