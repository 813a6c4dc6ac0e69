"""Pure functions of past prices, and the guard that holds the user's to that."""
