"""From reports to text. Only renderers round."""
