"""What the package writes out and reads back: models, files and text."""
