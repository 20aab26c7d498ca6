"""What several published methods share: the training set, grids, clusters, least squares and forms of search."""
