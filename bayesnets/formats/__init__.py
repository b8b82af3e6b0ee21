"""Models to and from files and other programs, a module for each format."""
