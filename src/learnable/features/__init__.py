"""Pure functions of past prices."""
