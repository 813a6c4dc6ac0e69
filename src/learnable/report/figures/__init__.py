"""What every figure shares: its look, and how it is saved. The figures themselves are the tasks'."""
