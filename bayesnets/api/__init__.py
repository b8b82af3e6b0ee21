"""`Network` and `fit`: labels become codes and back, and the layers below do the work."""
