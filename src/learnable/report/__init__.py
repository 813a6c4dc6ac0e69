"""The page, the terminal's summary and the look of figures. It draws Checks and Tables, and names no task or metric."""
