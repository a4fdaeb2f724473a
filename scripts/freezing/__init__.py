"""Recording what a release offers and stores. The tests of releases use the same parts."""
