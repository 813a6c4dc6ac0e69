"""From scores to weights, and from weights to returns less costs. Series and rankings are traded alike."""
