"""`--scheduler`: the same work on a Dask cluster. Only connection.py imports Dask. See docs/guides/cluster.md."""
