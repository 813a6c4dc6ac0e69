"""The types and errors that every other part uses. It imports nothing of ours."""
