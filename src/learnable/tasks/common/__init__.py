"""Tables, findings and figures that several tasks share."""
