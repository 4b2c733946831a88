"""Edge scorers and the encoder that they share."""
